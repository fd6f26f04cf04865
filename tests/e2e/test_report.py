"""`scrapy report`, and the files that it writes."""
import shutil

import pandas
import pytest

from ..running import read_table
from ..servers import tree_site


def test_a_limited_crawl_says_so(scrapy, serve):
    scrapy(
        "crawl", "site", "-O", "rows.json", url=serve(tree_site(9)).url, max_pages=2, out="crawl"
    )
    assert "max_pages=2" in (scrapy.folder / "crawl/report.html").read_text()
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


def test_tables_are_made_from_an_earlier_crawl(scrapy, sample):
    folder = shutil.copytree(sample, scrapy.folder / "crawl")
    assert "crawl/pages.csv" in scrapy("report", "crawl", "--format", "csv")
    rows = (folder / "pages.jsonl").read_text().splitlines()
    assert len(read_table(folder / "pages.csv")) == len(rows)
    (folder / "audit.xlsx").write_text("mine")  # this crawl wrote no workbook
    assert "crawl/report.audit.xlsx" in scrapy("report", "crawl", "--format", "xlsx")
    assert (folder / "audit.xlsx").read_text() == "mine"


def test_a_file_of_the_users_is_not_replaced(scrapy, sample):
    for name in ("findings.csv", "index.html"):
        (scrapy.folder / name).write_text("mine")
    assert "a.findings.csv" in scrapy("report", sample, "-o", "a.html")
    assert "not a Sitecensus report" in scrapy("report", sample, "-o", "index.html", status=2)
    assert read_table(scrapy.folder / "a.findings.csv") == read_table(sample / "findings.csv")
    assert {(scrapy.folder / name).read_text() for name in ("findings.csv", "index.html")} == {
        "mine"
    }
