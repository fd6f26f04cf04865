"""A crawl's tables, and the findings of a redirect map."""
import openpyxl
import pytest

from spiders_project.items import Row
from spiders_project.reports.audit import load_audit
from spiders_project.reports.tables import table_of, write_tables
from spiders_project.storage.rows import json_line
from spiders_project.storage.tables import TABLE_NAMES

from ...running import read_table

SITE = "http://example.com/"


@pytest.fixture
def audit_of_rows(tmp_path):
    def audit(*rows):
        (tmp_path / "feed.jsonl").write_bytes(b"".join(map(json_line, rows)))
        return load_audit(tmp_path / "feed.jsonl")

    return audit


@pytest.fixture
def audit(audit_of_rows):
    def link(name):
        return {"url": SITE + name, "kind": "link", "text": "=x", "title": None, "nofollow": False}

    home = Row(SITE, content_hash="0", links=[link("gone"), link("unseen")], extra={"price": 2})
    home.images = [{"url": SITE + "a.png", "alt": None}]
    return audit_of_rows(
        Row(SITE, "broken"),  # of an earlier crawl that was added to the same feed
        home,
        Row(SITE + "gone", "broken", "http-status", status=404, final_status=404),
        Row(SITE + "a.png", status=200, size=1234),
        Row(SITE + "private", "skipped", "robots"),
    )


def lines_of(audit, name, *wanted):
    columns, lines = table_of(audit, name)
    places = [[column.name for column in columns].index(each) for each in wanted]
    return [tuple(line[place] for place in places) for line in lines]


def test_the_tables_need_no_join(audit):
    pages = lines_of(audit, "pages", "outcome", "inlinks", "link_score", "price")
    assert pages[:2] == [("ok", 0, audit.census.link_scores[SITE], 2), ("broken", 1, None, None)]
    assert lines_of(audit, "links", "page", "url", "outcome", "status") == [
        (SITE, SITE + "gone", "broken", 404),
        (SITE, SITE + "unseen", None, None),
    ]
    assert lines_of(audit, "images", "alt", "size") == [(None, 1234)]


def test_the_formats_hold_the_same_tables(audit, tmp_path):
    pandas = pytest.importorskip("pandas")
    (folder := tmp_path / "tables").mkdir()
    for format in ("jsonl", "csv", "xlsx", "parquet"):
        write_tables(audit, folder, format)
    assert {path.name for path in folder.iterdir()} == set(TABLE_NAMES)
    sheets = pandas.read_excel(folder / "audit.xlsx", sheet_name=None)
    assert list(sheets) == ["summary", "findings", "pages", "links", "images"]
    for name in ("pages", "links", "images"):
        typed, text = pandas.read_parquet(folder / f"{name}.parquet"), read_table(
            folder / f"{name}.csv"
        )
        assert list(typed) == list(text[0]) == list(sheets[name])
        assert list(typed.url) == [line["url"] for line in text] == list(sheets[name].url)
    assert pandas.read_parquet(folder / "findings.parquet").anchor_text[0] == "=x"


def test_the_summary_says_what_was_not_checked(audit, tmp_path):
    write_tables(audit, tmp_path, "xlsx")
    lines = list(openpyxl.load_workbook(tmp_path / "audit.xlsx").active.values)
    assert ("error", "broken", 1) in [line[:3] for line in lines]
    assert [line[3] for line in lines if line[0] == "coverage"] == audit.coverage.gaps != []


def moved(name, end, wanted="new", status=301, outcome="redirect"):
    hops = [{"url": SITE + name, "status": status}]
    wanted = wanted if wanted.startswith("//") else SITE + wanted
    return Row(SITE + name, outcome, redirects=hops, final_url=SITE + end, expected_url=wanted)


def test_the_findings_of_a_redirect_map(audit_of_rows):
    rows = [moved("right", "caf%c3%a9", "caf%C3%A9"), moved("any", "new", "//example.com/new")]
    rows += [moved("wrong", "other"), moved("temporary", "new", status=302)]
    rows += [moved("unknown", "private", outcome="skipped"), moved("index.html", "", "")]
    rows += [Row(SITE + "still", final_url=SITE + "still", expected_url=SITE + "new")]
    home = [moved(f"old{number}", "", "") for number in range(3)]

    def found(*rows):
        return {
            finding.kind.code: {case.url.removeprefix(SITE): case.detail for case in finding.cases}
            for finding in audit_of_rows(*rows).findings
        }

    cases = found(*rows, *home)
    assert cases["wrong-target"] == {
        "wrong": f"Wanted {SITE}new, got {SITE}other",
        "still": f"Wanted {SITE}new, got no redirect",
    }
    assert set(cases["temporary-redirect"]) == {"temporary"}
    assert set(cases["redirect-to-home"]) == {"old0", "old1", "old2"}
    assert "redirect-to-home" not in found(*rows, *home[:2])
