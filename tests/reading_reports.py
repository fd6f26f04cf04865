"""Writes a report of made-up rows, and reads it in a browser as a person would."""
import base64
import json

from selenium.webdriver.support.select import Select

from spiders_project.reports.audit import audit_of
from spiders_project.reports.report_page import write_report
from spiders_project.storage.folder import new_record
from spiders_project.storage.rows import json_line

from .running import read_table, wait_until


def audit_of_rows(folder, rows, **record):
    """Of a finished crawl, unless `record` says otherwise."""
    (folder / "rows.jsonl").write_bytes(b"".join(map(json_line, rows)))
    whole = {**new_record("site", {}, False), "finished": True, **record}
    return audit_of(folder / "rows.jsonl", whole)


def report_of(folder, rows, **record):
    write_report(audit_of_rows(folder, rows, **record), folder / "report.html")
    return folder / "report.html"


class Reader:
    def __init__(self, browser, downloads):
        self.browser, self._downloads = browser, downloads

    def open(self, report, address=""):
        self.browser.get("about:blank")
        self.browser.get(report.as_uri() + address)
        return self

    def _settle(self):
        """A change of address is drawn in a task of its own."""
        self.browser.execute_async_script("setTimeout(arguments[0], 30)")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((each) => each.getClientRects().length).map((each) => each.innerText)"""
        return [" ".join(text.split()) for text in self.browser.execute_script(script, selector)]

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def column(self, label):
        place = self.texts("#view thead th").index(label) + 1
        return self.texts(f"#view tbody tr > :nth-child({place})")

    def click(self, text):
        """The first link, button or label with this text."""
        kinds = "self::a or self::button or self::summary or self::label"
        path = f"//*[{kinds}][normalize-space()={json.dumps(text, ensure_ascii=False)}]"
        found = self.browser.find_elements("xpath", path)
        next(each for each in found if each.is_displayed()).click()
        self._settle()

    def choose(self, name, text):
        Select(self.find(f"select[name={name}]")).select_by_visible_text(text)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)
        self._settle()

    def go(self, address):
        self.browser.execute_script("location.hash = arguments[0]", address)
        self._settle()

    def back(self):
        self.browser.back()
        self._settle()

    @property
    def focused(self):
        return self.browser.switch_to.active_element.text

    def exported(self):
        behaviour = {"behavior": "allow", "downloadPath": str(self._downloads)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self.click("Export CSV")
        (path,) = wait_until(lambda: list(self._downloads.glob("*.csv")), seconds=20)
        wait_until(lambda: not list(self._downloads.glob("*.crdownload")) and path.stat().st_size)
        lines = read_table(path)
        path.unlink()
        return lines

    def printed(self, selector):
        """Prints to PDF, and gives how many such elements the page held meanwhile."""
        self.browser.execute_script(
            """addEventListener("beforeprint", () =>
                (window.printed = document.querySelectorAll(arguments[0]).length))""",
            selector,
        )
        assert base64.b64decode(self.browser.print_page()).startswith(b"%PDF")
        return self.browser.execute_script("return window.printed")

    def emulate(self, width=None, scheme="light", media=""):
        """With no arguments, returns to the usual window."""
        send = self.browser.execute_cdp_cmd
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        send("Emulation.setEmulatedMedia", {"media": media, "features": features})
        size = {"width": width or 0, "height": 0, "deviceScaleFactor": 0, "mobile": False}
        send("Emulation.setDeviceMetricsOverride", size)
