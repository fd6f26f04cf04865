"""The audit: its findings, and the page in a real browser."""
import json
from dataclasses import asdict

import pandas
import pytest

from spiders_project.items import Row
from spiders_project.reports import audit, closing
from spiders_project.reports.census import Census
from spiders_project.reports.findings import KINDS, findings_of
from spiders_project.reports.report_page import write_report
from spiders_project.storage.folder import CrawlFolder, new_record, read_record
from spiders_project.storage.tally import Tally

from ..running import read_table
from ..servers import tree_site

SITE = "https://shop.test"
ATTACK = "</script><img src=x onerror=\"document.title='owned'\">"


def link(url, kind="link", text=""):
    return {"url": url, "kind": kind, "text": text, "title": None, "nofollow": False}


def healthy(path, **changes):
    fields = dict.fromkeys(("title", "description", "h1", "content_hash"), path)
    fields.update(status=200, encoding="utf-8", declared_encoding="utf-8", content_type="text/html")
    return Row(SITE + path, **{**fields, **changes})


def found(*rows):
    findings = findings_of(Census(lambda: [Row(**asdict(row)) for row in rows]))
    return {each.kind.code: [case.url for case in each.cases] for each in findings}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(asdict(row)) + "\n" for row in rows))


def test_the_sample_shows_each_planted_fault(sample):
    lines = read_table(sample / "findings.csv")
    cases = {(line["finding"], "/" + line["url"].split("/", 3)[3]) for line in lines}
    planted = {
        "broken": "/spring-sale.html",
        "redirect-loop": "/account",
        "wrong-encoding": "/zh/",
        "missing-encoding": "/ja/letter.html",
        "redirect-chain": "/guide.html",
        "permanent-redirect": "/guide.html",
        "missing-slash": "/teas",
        "bad-canonical": "/teas/sencha.html",
        "orphan": "/gift-cards.html",
        "noindex": "/gift-cards.html",
        "missing-description": "/gift-cards.html",
        "missing-title": "/teas/oolong.html",
        "missing-h1": "/teas/oolong.html",
        "duplicate-description": "/teas/oolong.html",
        "duplicate-title": "/index.html",
        "duplicate-content": "/index.html",
        "long-title": "/teas/",
        "long-description": "/teas/",
        "missing-alt": "/leaf.svg",
        "blocked": "/trade",
        "skipped": "/staff/rota.html",
    }
    assert set(planted.items()) <= cases
    assert {kind.code for kind in KINDS} - set(planted) == {"mixed-content", "slowest", "largest"}
    anchors = {line["anchor_text"] for line in lines if line["finding"] == "broken"}
    assert anchors == {"Spring sale", "This week's offers"}


def test_a_healthy_site_has_no_findings():
    decoration = {"url": SITE + "/line.png", "alt": ""}
    assert not found(healthy("/", links=[link("http://other.test/")], images=[decoration]))


def test_titles_are_measured_by_display_width():
    rows = healthy("/a", title="a" * 60), healthy("/b", title="茶" * 31)
    assert found(*rows) == {"long-title": [SITE + "/b"]}


def test_pages_with_one_canonical_are_no_duplicates():
    assert not found(healthy("/a"), healthy("/a?b", title="/a", canonical=SITE + "/a"))


def test_a_redirect_to_a_dead_end_is_one_broken_link():
    hops = [{"url": SITE + "/old", "status": 301}]
    old = Row(SITE + "/old", "broken", redirects=hops, final_url=SITE + "/gone")
    gone = Row(SITE + "/gone", "broken", final_url=SITE + "/gone")
    assert found(healthy("/", links=[link(old.url)]), old, gone) == {"broken": [old.url]}


def test_findings_are_ranked_by_severity_and_then_reach():
    rows = [healthy(f"/{n}", h1=None, description=None if n else "D") for n in range(3)]
    rows[0].links = [link("http://shop.test/a.js", "asset")]
    assert list(found(*rows)) == ["mixed-content", "missing-h1", "missing-description"]


def test_a_limited_crawl_says_so(scrapy, serve):
    scrapy(
        "crawl", "site", "-O", "rows.json", url=serve(tree_site(9)).url, max_pages=2, out="crawl"
    )
    assert "limited by max_pages=2" in (scrapy.folder / "crawl/report.html").read_text()
    scrapy("report", "rows.json", "-o", "new/audit.html")
    assert "stopped or limited" in (scrapy.folder / "new/audit.html").read_text()


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no rows"),
        ("url,title\n", "Line 1"),
        ('{"url": "http://a.test/", "outcome": "ok", "size": "big"}', "size cannot be 'big'"),
        ('{"url": "http://a.test/", "outcome": "ok"}\n{"title": 1}\n', "Line 2"),
    ],
)
def test_what_is_not_rows_is_refused(scrapy, content, cause):
    (scrapy.folder / "rows.jsonl").write_text(content)
    assert cause in scrapy("report", "rows.jsonl", status=2)


def test_rows_that_have_been_through_pandas(scrapy, sample):
    table = pandas.read_json(sample / "pages.jsonl", lines=True, convert_dates=False)
    table.to_json(scrapy.folder / "rows.jsonl", orient="records", lines=True)
    scrapy("report", "rows.jsonl")
    assert read_table(scrapy.folder / "findings.csv") == read_table(sample / "findings.csv")


def test_long_lists_say_what_they_leave_out(tmp_path):
    write_rows(tmp_path / "rows.jsonl", [healthy(f"/{n}", h1=None) for n in range(130)])
    write_report(audit.load_audit(tmp_path / "rows.jsonl"), tmp_path / "report.html")
    assert "30 more are listed in findings.csv" in (tmp_path / "report.html").read_text()
    audit.write_findings(audit.load_audit(tmp_path / "rows.jsonl"), tmp_path / "findings.csv")
    assert len(read_table(tmp_path / "findings.csv")) == 130


def test_a_very_large_crawl_finishes_without_its_report(tmp_path):
    folder, tally = CrawlFolder(tmp_path, new_record("site", {}, False), resume=False), Tally()
    folder.add(healthy("/"))
    tally.counts["ok"] = closing.MOST_ROWS_REPORTED + 1
    closing.complete(folder, True, [], tally)
    assert read_record(tmp_path)["finished"] and not (tmp_path / "report.html").exists()


def column(browser, number):
    cells = browser.find_elements("css selector", f"tbody td:nth-child({number})")
    return [cell.get_attribute("textContent") for cell in cells]


def test_the_table_searches_filters_and_sorts(sample, browser):
    browser.get((sample / "report.html").as_uri())
    assert len(column(browser, 1)) == 22
    inlinks = browser.find_element("xpath", "//th[.='Inlinks']")
    inlinks.click()
    counts = list(map(int, column(browser, 7)))
    assert counts == sorted(counts) and counts[-1] > 9
    inlinks.click()
    assert list(map(int, column(browser, 7))) == counts[::-1]
    browser.find_element("xpath", "//option[.='broken']").click()
    assert sorted(column(browser, 1)) == ["/account", "/spring-sale.html"]
    browser.find_element("xpath", "//option[.='All outcomes']").click()
    browser.find_element("id", "search").send_keys("営業")
    assert column(browser, 1) == ["/ja/hours.html"]
    assert not browser.get_log("browser")


def test_the_table_turns_pages_and_crawled_text_stays_text(tmp_path, browser):
    invalid = Row("javascript:alert(1)//" + ATTACK, "broken", "invalid-url", ATTACK)
    links = [link(invalid.url, text=ATTACK)]
    rows = [healthy(f"/{n}", title=ATTACK, links=links) for n in range(59)]
    write_rows(tmp_path / "rows.jsonl", [invalid, *rows])
    write_report(audit.load_audit(tmp_path / "rows.jsonl"), tmp_path / "report.html")
    browser.get((tmp_path / "report.html").as_uri())
    assert not browser.find_elements("css selector", "img, a[href^=javascript]")
    browser.find_element("id", "next").click()
    assert browser.find_element("id", "range").text == "51–60 of 60"
    assert column(browser, 4) == [ATTACK] * 10
