"""A user's table in, tables out, and a spreadsheet program's view of them."""
import subprocess

import openpyxl
import pytest

from ..running import read_table
from ..servers import moved, page


@pytest.fixture
def site(serve):
    routes = {"/": page("Home", "/new", "/gone"), "/new": page("=1+1"), "/a": moved("/new")}
    return serve({**routes, "/b": moved("/")})


@pytest.fixture
def checked(scrapy, site):
    """The folder in which a redirect map has been checked."""
    book = openpyxl.Workbook()
    old = [site.url + "a", site.url + "b#top", "htp:/typo", site.url + "a"]
    for row in ["Moves"], [], ["Old", "New"], *([url, "/new"] for url in old):
        book.active.append(row)
    book.save(scrapy.folder / "map.xlsx")
    columns = {"url_column": "old", "expect": "new", "annotate": "checked.xlsx"}
    output = {"out": "crawl", "format": "xlsx", "allow_private": True}
    scrapy("crawl", "urls", file="map.xlsx", **columns, **output)
    return scrapy.folder


def test_a_redirect_map_comes_back_with_its_answers(checked, site):
    _, _, heading, *rows = openpyxl.load_workbook(checked / "checked.xlsx").active.values
    lines = [dict(zip(heading, row)) for row in rows]
    assert [(line["outcome"], line["title"], line["as_expected"]) for line in lines] == [
        ("redirect", "=1+1", True),
        ("redirect", "Home", False),
        ("broken", None, False),
        ("redirect", "=1+1", True),
    ]
    findings = read_table(checked / "crawl/findings.csv")
    wrong = {line["url"] for line in findings if line["finding"] == "wrong-target"}
    assert wrong == {site.url + "b", "htp:/typo"}


def test_libreoffice_shows_crawled_text_as_text(scrapy, checked, site, program):
    scrapy("crawl", "site", "-O", "rows.xlsx", url=site.url)
    books = ["checked.xlsx", "crawl/audit.xlsx", "rows.xlsx"]
    profile = f"-env:UserInstallation={(checked / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "html", *books]
    subprocess.run(command, cwd=checked, check=True, capture_output=True, timeout=180)
    for name in ("checked", "audit", "rows"):
        assert "=1+1" in (checked / f"{name}.html").read_text()


def test_a_stopped_run_says_which_lines_are_unchecked(scrapy, site):
    urls = [f"{site.url}gone{number}" for number in range(400)]
    (scrapy.folder / "list.csv").write_text("\n".join(["url", *urls]))
    values = {"annotate": "checked.csv", "allow_private": True, "CLOSESPIDER_ITEMCOUNT": 5}
    process = scrapy.start("crawl", "urls", file="list.csv", DOWNLOAD_DELAY=0.05, **values)
    process.communicate()
    lines = read_table(scrapy.folder / "checked.csv")
    assert [line["url"] for line in lines] == urls
    assert {line["outcome"] for line in lines} == {"broken", "unchecked"}


def test_parquet_and_a_sitemap_are_feeds(scrapy, site):
    parquet = pytest.importorskip("pyarrow.parquet")
    feeds = "-O", "rows.parquet", "-O", "sitemap.xml:sitemap"
    columns = {"column.title_tag": "css:title::text"}
    scrapy("crawl", "site", *feeds, url=site.url, out="crawl", format="parquet", **columns)
    rows, pages, links = (
        parquet.read_table(scrapy.folder / f"{name}.parquet")
        for name in ("rows", "crawl/pages", "crawl/links")
    )
    assert pages.drop(["inlinks", "link_score"]) == rows
    assert set(rows["title_tag"].to_pylist()) == {"Home", "=1+1", None}
    assert links["status"].to_pylist() == [200, 404]
    assert (scrapy.folder / "sitemap.xml").read_text().count("<loc>") == 2
