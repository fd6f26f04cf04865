"""The report of a large made-up site: the time to write it, its size, and its speed in Chromium.

    python -m benchmarks.report_page [URLS]
"""
import random
import shutil
import sys
import time
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Iterator

from spiders_project.items import Link, Row
from spiders_project.reports.audit import load_audit
from spiders_project.reports.report_page import write_report
from spiders_project.storage.rows import json_line

from .measure import heading, line

_SITE = "https://shop.test"
_MENU_LINKS, _OTHER_LINKS = 10, 20
# Milliseconds from a change of address until the browser has laid the new view out.
_TIMED_STEP = """
    history.pushState(null, "", arguments[0]);
    const start = performance.now();
    dispatchEvent(new Event("hashchange"));
    document.body.offsetHeight;
    return performance.now() - start;
"""
_STEPS = {
    "Open the table": "#table",
    "Search": "#table?q=ta",
    "Search for two words": "#table?q=ta+mi",
    "Filter by outcome": "#table?outcome=broken",
    "Filter by folder": f"#table?folder={_SITE}/7/",
    "Filter by finding": "#table?finding=long-title",
    "Sort by title": "#table?sort=title",
    "Search the sorted table": "#table?sort=title&q=ko",
    "Open the first URL": f"#url?u={_SITE}/",
    "Open a finding": "#broken",
    "Open the pages to edit": "#pages",
    "Open the folders": "#tree",
}


def made_up_rows(count: int) -> Iterator[Row]:
    """Each page has its own text, a menu, and links to pages anywhere. One URL in 100 is broken."""
    chance = random.Random(1)
    syllables = [first + second for first in "bdfgkmnprst" for second in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def phrase(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    names = [phrase(4) for _ in range(count)]
    urls = [f"{_SITE}/{n % 40}/{n % 997}/{names[n].replace(' ', '-')}-{n}" for n in range(count)]
    urls[0] = f"{_SITE}/"

    def link(number: int) -> Link:
        text = names[number] if chance.random() < 0.95 else phrase(3)
        return Link(url=urls[number], kind="link", text=text, title=None, nofollow=False)

    menu = list(map(link, range(_MENU_LINKS)))
    for number, url in enumerate(urls):
        row = Row(url, status=200, final_url=url, final_status=200, internal=True)
        row.depth, row.referrer = len(str(number)), urls[number // 10]
        row.elapsed_ms, row.size = chance.randrange(500), chance.randrange(90_000)
        if number % 100 == 99:
            row.outcome, row.reason, row.detail = "broken", "http-status", "Not Found"
            row.status = row.final_status = 404
        else:
            row.h1, row.title = names[number], f"{names[number]} | {phrase(4)}"
            row.description, row.content_hash = phrase(20), f"{chance.getrandbits(256):x}"
            row.content_type, row.indexability = "text/html", "indexable"
            row.encoding = row.declared_encoding = "utf-8"
            row.headings = [{"level": min(n, 2), "text": phrase(4)} for n in range(1, 6)]
            row.links = menu + [link(chance.randrange(count)) for _ in range(_OTHER_LINKS)]
        yield row


def chromium() -> Any:
    from selenium.webdriver.chrome.options import Options
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.chrome.webdriver import WebDriver

    options = Options()
    for flag in ("headless", "no-sandbox", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    return WebDriver(service=Service(shutil.which("chromedriver") or ""), options=options)


def time_in_browser(report: Path) -> None:
    with chromium() as browser:
        for name, address in (("the overview", ""), ("a search", "#table?q=ta")):
            browser.get("about:blank")
            browser.get(report.as_uri() + address)
            opened = browser.execute_script("document.body.offsetHeight; return performance.now()")
            line(f"Open the file at {name}", f"{opened:,.0f} ms")
        browser.get("about:blank")
        browser.get(report.as_uri())
        time.sleep(3)  # the reader looks at the overview
        for name, address in _STEPS.items():
            line(name, f"{browser.execute_script(_TIMED_STEP, address):,.0f} ms")


def large_report(runs: int = 1, count: int = 100_000) -> None:
    heading(f"{count:,} URLs, {count * (_MENU_LINKS + _OTHER_LINKS):,} links", "Cost")
    with TemporaryDirectory() as scratch:
        rows, report = Path(scratch, "rows.jsonl"), Path(scratch, "report.html")
        with rows.open("wb") as file:
            file.writelines(map(json_line, made_up_rows(count)))
        started = time.process_time()
        audit = load_audit(rows)
        line("Census and findings", f"{time.process_time() - started:.1f} s of CPU")
        started = time.process_time()
        audit.census.inlinks, audit.census.link_scores
        line("Inlinks and link scores", f"{time.process_time() - started:.1f} s of CPU")
        started = time.process_time()
        write_report(audit, report)
        line("Write the report", f"{time.process_time() - started:.1f} s of CPU")
        line("Its size", f"{report.stat().st_size / 1e6:.1f} MB")
        line("It leaves something out", "yes" if b'id="left-out"' in report.read_bytes() else "no")
        del audit
        for _ in range(runs):
            time_in_browser(report)


if __name__ == "__main__":
    large_report(1, *map(int, sys.argv[1:]))
