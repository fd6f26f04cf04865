"""Each view of the report, in a real browser."""
import random
import re

import pytest
from selenium.webdriver import Keys

from spiders_project.reports import report_data
from spiders_project.storage.rows import json_line

from ..reading_reports import Reader, report_of
from ..running import ROOT
from ..unit.reports.rows import SITE, at, file, forbidden, gone, image, link, moved, page

ATTACK = "</script><img src=x onerror=\"document.title='owned'\">"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
TEAS = [f"/teas/{number:02}" for number in range(60)]
VIEWS = [
    *"#overview #findings #broken #pages #table #tree".split(),
    f"#url?u={SITE}/",
    f"#url?u={SITE}/old",
]


def shop():
    menu = [link("/teas/", text="Our teas"), link("/old", text="Guide"), "mailto:a@shop.test"]
    home = page("/", *menu, "/price-list.docx", "/staff", link("/de", "alternate"), "/sale")
    home.images = [image("/logo.png", None)]
    home.headings = [{"level": 1, "text": "Welcome"}, {"level": 2, "text": "Hours"}]
    teas = [link(path, text=f"Tea {path[-2:]}") for path in TEAS]
    rows = [
        home,
        page("/teas/", *teas, "/guide", referrer=at("/"), title="=1+1"),
        page("/guide", title="מדריך (2)", indexability="noindex", robots="noindex", elapsed_ms=300),
        page("/de", title="Grüße", depth=None, in_sitemap=True, elapsed_ms=299),
        page("/teas/green/%E8%8C%B6", title=ATTACK, depth=7),
        moved("/old", "/older", "/guide"),
        moved("/sale", "/ended", outcome="broken", reason="http-status", final_status=404),
        gone("/ended"),
        gone("/gone", final_status=404),
        forbidden("/staff"),
        file("/price-list.docx", DOCX),
        file("/logo.png"),
    ]
    for number, path in enumerate(TEAS):
        offers = [link("/gone", text=text) for text in ("Offer", "More")] * (number < 30)
        own = {"price": 60 - number, "tags": ["loose", f"batch{number}"]}
        rows.append(page(path, *offers, depth=2, referrer=at("/teas/"), extra=own, h1=None))
    return rows


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("shop"), shop())


@pytest.fixture
def reader(browser, tmp_path):
    (tmp_path / "downloads").mkdir()
    browser.get_log("browser")
    reader = Reader(browser, tmp_path / "downloads")
    yield reader
    reader.emulate()
    assert not browser.get_log("browser")


def number_in(text):
    return int(re.findall(r"\d[\d,]*", text)[0].replace(",", ""))


def assert_numbers_lead_to_their_rows(reader, selector):
    script = """return [...document.querySelectorAll(arguments[0])].map((link) =>
        [link.hash, (link.querySelector("b") ?? link).textContent])"""
    links = reader.browser.execute_script(script, selector)
    assert len(links) > 5
    for address, text in links:
        reader.go(address)
        status = reader.text("[role=status]")
        shown = number_in(status.split(",")[1] if address.startswith("#findings") else status)
        assert shown == number_in(text), address


def test_each_number_leads_to_exactly_its_rows(reader, report, sample):
    numbers = ".verdict a, #checked a, .totals a, .bars a, .headlines .reach a"
    for each in (report, sample / "report.html"):
        assert_numbers_lead_to_their_rows(reader.open(each), numbers)
    assert_numbers_lead_to_their_rows(reader.open(report, "#findings"), "#view .reach a")
    assert_numbers_lead_to_their_rows(reader.open(report, "#tree"), "#view td a")


def test_the_overview_says_what_was_not_checked_and_what_is_ignored(reader, tmp_path):
    reader.open(report_of(tmp_path, shop(), finished=False, arguments={"ignore": "broken:/gone"}))
    assert "stopped" in reader.text("#gaps") and "skipped" in reader.text("#gaps")
    assert "1 ignored among" in reader.text("#broken-elsewhere")
    reader.click("1 case")
    assert reader.texts("#view .headline") == ["ignored Broken URLs 1 URL on 30 pages"]
    reader.go("#table?errors=1..")
    assert reader.column("URL") == ["/sale", "/"]


def test_a_finding_shows_every_case_and_referrer(reader, report):
    reader.open(report).click("Broken URLs")
    referrers = [f"on {path} as “Offer”, “More”" for path in TEAS[:30]]
    assert reader.texts("#view .sources li") == [*referrers, "on / as “Tea”"]
    assert len(reader.exported()) == 61
    reader.go("#redirect-chain")
    assert "Change the link to /guide" in reader.text("#view")


def test_a_fault_of_the_template_is_one_case_of_all_its_pages(reader, report):
    reader.open(report, "#missing-h1")
    assert reader.text("[role=status]") == "1 case on 60 pages"
    assert reader.texts("#view .url") == TEAS
    reader.click("60 pages")
    reader.click("/teas/07")
    assert "/teas/00" not in reader.text("#cases")


def test_very_many_cases_are_all_listed(reader, tmp_path):
    rows = [page("/", *TEAS), *map(gone, TEAS)]
    reader.open(report_of(tmp_path, rows), "#broken").click("Next")
    assert reader.texts("#view .items > li > .url") == TEAS[50:]
    reader.find("input").send_keys("teas/07")
    assert reader.texts("#view .items > li > .url") == ["/teas/07"]


def test_very_many_referrers_get_pages_of_their_own(reader, tmp_path):
    rows = [gone("/gone"), *(page(f"/{number:03}", "/gone") for number in range(230))]
    reader.open(report_of(tmp_path, rows), "#broken").click("Show all 230 pages")
    reader.click("Next")
    assert reader.texts("#view .sources .url") == [f"/{number}" for number in range(200, 230)]


def test_findings_by_the_page_to_edit(reader, report):
    reader.open(report, "#pages").choose("severity", "error")
    assert reader.text("[role=status]").startswith("31 pages")
    assert reader.texts("#view b")[:2] == ["/", "/teas/00"]
    assert reader.texts("#view .case")[1].startswith("error Broken URLs: /gone as “Offer”")
    assert {line["page_to_edit"] for line in reader.exported()} == set(map(at, ["/", *TEAS[:30]]))


def test_the_view_of_a_page(reader, report):
    reader.open(report, "#table").click("/teas/07")
    assert reader.texts("#clicks li") == ["/", "/teas/ as “Our teas”", "/teas/07 as “Tea 07”"]
    assert reader.texts("#links-in li") == ["/teas/ “Tea 07”"]
    assert reader.texts("#links-out li")[0] == "/gone “Offer” broken: 404"
    assert {"Broken URLs", "Missing h1 headings"} <= set(reader.texts("#cases .name"))
    facts = dict(zip(reader.texts("dt"), reader.texts("dd")))
    assert (facts["Depth"], facts["price"], facts["tags"]) == ("2", "53", "loose | batch7")
    reader.click("/")
    assert reader.texts(".outline li") == ["h1 Welcome", "h2 Hours"]
    links = reader.texts("#links-out li")
    assert {"mailto:a@shop.test “Tea” not checked", "/logo.png no alt text image"} <= set(links)


def test_the_view_of_a_redirect_and_of_its_target(reader, report):
    reader.open(report, f"#url?u={SITE}/old")
    assert reader.texts("#redirects li") == ["/old 301", "/older ↗ 301", "/guide 200"]
    reader.click("/guide")
    assert reader.texts("#links-in li") == ["/ “Guide” through /old", "/teas/ “Tea”"]
    assert "Links in, from 2 pages" in reader.texts("h3")
    assert reader.find(".snippet .title").value_of_css_property("direction") == "rtl"
    assert "noindex" in reader.text(".snippet + p")
    reader.go(f"#url?u={SITE}/de")  # hreflang is no link in
    assert not reader.texts("#links-in li") and "Links in, from 0 pages" in reader.texts("h3")


@pytest.mark.parametrize(
    "name, choice, paths",
    [
        ("outcome", "broken", ["/ended", "/gone", "/sale"]),
        ("content_type", DOCX, ["/price-list.docx"]),
        ("indexability", "noindex", ["/guide"]),
        ("finding", "Broken URLs", ["/gone", "/sale"]),
    ],
)
def test_the_table_filters(reader, report, name, choice, paths):
    reader.open(report, "#table").choose(name, choice)
    assert reader.column("URL") == paths


@pytest.mark.parametrize(
    "query, path", [("茶", "/teas/green/茶"), ("GRÜ de", "/de"), ("batch59", "/teas/59")]
)
def test_the_table_searches(reader, report, query, path):
    reader.open(report, "#table").find("input").send_keys(query)
    assert reader.column("URL") == [path]


def test_the_tables_state_survives_back_and_sharing(reader, report):
    reader.open(report, "#table").choose("folder", "/teas/")
    reader.find("input").send_keys("teas/1")
    for control in ("price", "Columns", "Words", "Type"):
        reader.click(control)
    shown = reader.texts("#view tr")
    assert reader.column("price") == [str(price) for price in range(41, 51)]
    assert reader.column("Words") == ["300"] * 10 and "Type" not in shown[0]
    shared = "#" + reader.browser.current_url.partition("#")[2]
    reader.click("/teas/15")
    reader.back()
    assert (reader.texts("#view tr"), reader.focused) == (shown, "/teas/15")
    for _ in range(4):  # all that was typed is one step
        reader.back()
    assert reader.text("[role=status]") == "62 of 72 URLs"
    assert reader.find("input").get_attribute("value") == ""
    assert reader.open(report, shared).texts("#view tr") == shown


def test_the_export_holds_every_matching_row_as_text(reader, report):
    lines = reader.open(
        report, f"#table?folder={SITE}/teas/&show=title&show=column.price"
    ).exported()
    assert len(lines) == 62 and lines[-1]["Title"] == ATTACK
    assert lines[:2] == [
        {"URL": at("/teas/"), "Title": "'=1+1", "price": ""},
        {"URL": at("/teas/00"), "Title": "/teas/00", "price": "60"},
    ]


def test_the_tree_opens_and_filters_the_table(reader, report):
    reader.open(report, "#tree")
    assert reader.texts("#view tbody .url") == [f"{SITE}/", "teas/"]
    assert (reader.column("Pages")[1], reader.column("With errors")[1]) == ("62", "30")
    reader.find("[aria-expanded=false]").click()
    reader.click("green/")
    assert reader.column("URL") == ["/teas/green/茶"]


def test_changes_since_an_earlier_crawl(reader, tmp_path):
    earlier = tmp_path / "earlier.jsonl"
    before = page("/", "/a", "/b", title="Old"), page("/a"), page("/b")
    earlier.write_bytes(b"".join(map(json_line, before)))
    rows = [page("/", "/a", "/c", title=ATTACK), gone("/a"), page("/c", content_hash="/b")]
    reader.open(report_of(tmp_path, rows, arguments={"since": str(earlier)})).click("Changes")
    assert reader.texts("h3")[0] == "New errors: 1"
    assert f"/ title Old → {ATTACK}" in reader.texts("#changes li")
    reader.click("/a")
    assert reader.texts("#links-in li") == ["/ “Tea”"]
    earlier.unlink()
    reader.open(report_of(tmp_path, rows, arguments={"since": str(earlier)}))
    assert "could not be read" in reader.text("#checked")


def test_the_keyboard_keeps_its_place(reader, report):
    reader.open(report).press(Keys.TAB)
    assert reader.focused == "Skip to the content"
    reader.press(Keys.ENTER)
    assert reader.focused.startswith("Needs attention")
    reader.click("All URLs")
    assert reader.focused == "All URLs"
    reader.click("Next")
    assert (reader.focused, reader.text(".range")) == ("Next", "51–72 of 72")
    reader.choose("outcome", "ok")
    reader.click("Clear filters")  # which then goes away
    assert reader.focused == "All URLs"


def test_printing_has_the_findings_and_the_whole_table(reader, report):
    assert not reader.open(report).texts("#broken")
    reader.emulate(media="print")
    assert "on /teas/04 as “Offer” and on 25 more pages" in reader.text("#broken")
    reader.emulate()
    assert reader.open(report, "#table").printed("tbody tr") == 72
    assert len(reader.column("URL")) == 50


def test_a_long_type_does_not_squeeze_the_table(reader, report):
    reader.emulate(width=1280)
    reader.open(report, "#table?q=price-list")
    widths = [reader.find(f"td:nth-child({place})").size["width"] for place in (1, 5)]
    assert widths[0] > widths[1]


@pytest.mark.parametrize("width, scheme", [(320, "dark"), (1280, "light")])
def test_every_view_fits_and_is_accessible(reader, report, width, scheme):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("`npm ci` has not been run")
    reader.emulate(width, scheme)
    run = reader.open(report).browser.execute_script
    run(axe.read_text())
    for view in VIEWS:
        reader.go(view)
        assert run("return document.documentElement.scrollWidth") <= width, view
        found = run("return axe.run().then((result) => result.violations)")
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], view


def test_crawled_text_stays_text(reader, tmp_path):
    invalid = gone("javascript:alert(1)//" + ATTACK, reason="invalid-url", detail=ATTACK)
    home = page("/", link(invalid.url, text=ATTACK), title=ATTACK, extra={ATTACK: ATTACK})
    home.headings, home.social = [{"level": 1, "text": ATTACK}], {ATTACK: ATTACK}
    reader.open(report_of(tmp_path, [home, invalid]))
    for view in [*VIEWS, f"#url?u={invalid.url}", f"#table?{ATTACK}={ATTACK}", "#constructor"]:
        reader.go(view)
        assert not reader.browser.find_elements("css selector", "img, a[href^=javascript]")
    reader.go("#table")
    assert reader.column("Title") == ["", ATTACK]


def test_past_the_most_urls_those_in_trouble_are_kept(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(report_data, "MOST_URLS", 20)
    reader.open(report_of(tmp_path, shop()), "#table?outcome=broken")
    assert "leaves out 52" in reader.text("#left-out") and len(reader.column("URL")) == 3
    reader.go("#broken")
    assert "and 44 on pages that this report leaves out" in reader.text("#view")
    for view in [*VIEWS, "#missing-h1"]:
        reader.go(view)
        assert reader.texts("h2")


@pytest.mark.parametrize("room", [0, 20_000])
def test_past_the_most_bytes_it_says_what_it_left_out(reader, tmp_path, monkeypatch, room):
    monkeypatch.setattr(report_data, "MOST_BYTES", room)
    rows, noise = shop(), random.Random(1).randbytes(50_000).hex()
    rows[0].links.append(link("/guide", text=noise))
    reader.open(report_of(tmp_path, rows))
    assert "leaves out" in reader.text("#left-out")
    for view in VIEWS:
        reader.go(view)
        assert reader.texts("h2")
    reader.go(f"#url?u={SITE}/")
    assert "left out of this report" in reader.text("#view")
