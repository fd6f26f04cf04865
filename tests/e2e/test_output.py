"""Feeds, the crawl folder, the console and the exit status."""
import codecs
import json
import os

import pandas
import pytest

from spiders_project.items import FIELDS

from ..running import Rows, read_table
from ..servers import delayed, failing, moved, page, silent, tree_site

ESCAPE_CODE = "\x1b]0;owned\x07"


@pytest.fixture
def site(serve):
    home = page('=1+1, "東京"', "/gone", "/old", body="<img src=/old alt=@sum>")
    return serve({"/": home, "/old": moved("/")})


def test_all_the_feed_formats_agree(scrapy, site):
    names = ["a.jl", "b.json", "new/c.csv", "C# 1;2%20.jsonl"]
    rows = scrapy.site(site, *(word for name in names for word in ("-O", name)))
    folder = scrapy.folder
    assert Rows(folder / "a.jl", site.origin) == Rows(folder / names[3], site.origin) == rows
    assert json.loads((folder / "b.json").read_text()) == list(rows.values())
    table = pandas.read_csv(folder / "new/c.csv")
    assert list(table.columns) == [
        each.name for each in FIELDS if each.name != "extra" and not each.is_evidence
    ]
    assert list(table.url) == [row["url"] for row in rows.values()]
    assert (table.title[0], table.links[0]) == ('\'=1+1, "東京"', 2)
    assert not (folder / "crawls").exists()


def test_added_csv_rows_share_one_bom_and_header(scrapy, site):
    for _ in range(2):
        scrapy("crawl", "site", "-o", "a.csv", url=site.url)
    before = (scrapy.folder / "a.csv").read_bytes()
    assert before.startswith(codecs.BOM_UTF8) and before.count(codecs.BOM_UTF8) == 1
    assert len(read_table(scrapy.folder / "a.csv")) == 6
    other_columns = {"url": site.url, "column.x": "css:p"}
    assert "other columns" in scrapy("crawl", "site", "-o", "a.csv", status=1, **other_columns)
    assert (scrapy.folder / "a.csv").read_bytes() == before


def test_rows_can_go_to_standard_output(scrapy, site):
    scrapy("crawl", "site", "-o", "-:jsonl", url=site.url)
    assert len([json.loads(line) for line in scrapy.stdout.splitlines()]) == 3


def test_chosen_fields(scrapy, site):
    values = {"FEED_EXPORT_FIELDS": "url,first", "column.first": "css:a::text"}
    assert scrapy.site(site, **values)["/"] == {"url": site.url, "first": "to /gone"}


def test_a_stopped_feed_has_every_page_that_was_read(scrapy, serve):
    site = serve({"/": page("Home", "/slow", "/hub"), "/slow": silent, "/hub": page("Hub", "/a")})
    assert set(scrapy.site(site, CLOSESPIDER_TIMEOUT=4)) == {"/", "/hub", "/a"}


def test_the_default_folder(scrapy, site):
    said = scrapy("crawl", "site", url=site.url, format="csv")
    (folder,) = (scrapy.folder / "crawls").iterdir()
    assert folder.name.startswith(f"127.0.0.1_{site.port}-") and folder.name in said
    record = json.loads((folder / "crawl.json").read_text())
    assert (record["format_version"], record["finished"], record["counts"]["broken"]) == (
        1,
        True,
        1,
    )
    assert record["arguments"] == {"url": site.url, "format": "csv"}
    assert len(Rows(folder / "pages.jsonl")) == len(read_table(folder / "pages.csv")) == 3
    assert [link["text"] for link in read_table(folder / "links.csv")] == ["to /gone", "to /old"]
    assert [image["alt"] for image in read_table(folder / "images.csv")] == ["'@sum"]
    assert (folder / "report.html").exists()


def test_a_folder_that_holds_a_crawl_is_never_overwritten(scrapy, site):
    scrapy("crawl", "site", url=site.url, out="crawl")
    before = (scrapy.folder / "crawl/pages.jsonl").read_bytes()
    assert "already holds a crawl" in scrapy("crawl", "site", url=site.url, out="crawl", status=2)
    assert (scrapy.folder / "crawl/pages.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    "name, value",
    [
        ("dept", "1"),
        ("depth", "-1"),
        ("max_pages", "many"),
        ("scope", "world"),
        ("url", "ftp://example.com/"),
        ("url", " "),
        ("exclude", "("),
        ("encoding", "hex"),
        ("column.price", "css:p["),
        ("column.title", "css:p"),
        ("trust", "kept.jsonl"),
        ("auth", "no-colon"),
        ("read", "all"),
        ("resume", "true"),
        ("job", "without-redis"),
        ("out", "kept.jsonl/folder"),
        ("DOWNLOAD_DELAY", "soon"),
        ("RETRY_HTTP_CODES", "x"),
        ("column.pdf", "xpath://a[@href and ends-with(@href, '.pdf')]"),
        ("JOBDIR", "state"),
    ],
)
def test_a_bad_argument_is_named_and_harms_nothing(scrapy, site, name, value):
    kept = scrapy.folder / "kept.jsonl"
    kept.write_text("earlier\n")
    said = scrapy("crawl", "site", "-O", kept, status=2, **{"url": site.url, name: value})
    assert name in said and len(said.splitlines()) == 1
    assert kept.read_text() == "earlier\n" and not site.seen


@pytest.mark.parametrize("feed", [("-O", "kept.json/a.csv"), ("-o", "kept.json")])
def test_a_feed_that_cannot_be_written_is_refused(scrapy, site, feed):
    (scrapy.folder / "kept.json").write_text("[]")
    assert feed[1] in scrapy("crawl", "site", *feed, url=site.url, status=2)
    assert not site.seen


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_feed_on_a_full_disk_fails_the_run(scrapy, site):
    assert "No space" in scrapy("crawl", "site", "-O", "/dev/full:jsonl", url=site.url, status=1)


def test_the_exit_status(scrapy, site, serve):
    assert "1 broken URL" in scrapy("crawl", "site", url=site.url, fail_on="broken", status=1)
    scrapy("crawl", "site", url=site.url, exclude="gone", fail_on="broken")
    said = scrapy("crawl", "site", url=serve({"/": failing(403)}).url, status=1)
    assert "No start URL gave a page" in said and "403" in said


def test_a_terminal_gets_one_live_line_and_a_summary(scrapy, serve):
    site = serve(tree_site(8, pause=0.2))
    site.routes["/2"] = delayed(0.3, page("Two", "http://[" + ESCAPE_CODE))
    shown = scrapy.on_terminal("crawl", "site", url=site.url, out="crawl")
    assert " queued · " in shown and "INFO" not in shown and ESCAPE_CODE not in shown
    assert shown.count("\n") < 15
    for expected in (
        "2 broken",
        f"{site.url}gone  (404)",
        f"linked from {site.url}",
        "report.html",
    ):
        assert expected in shown


def test_without_a_terminal_there_are_plain_log_lines(scrapy, site):
    said = scrapy("crawl", "site", url=site.url)
    assert "INFO: Finished: 3 URLs" in said and "\x1b" not in said and "scrapy." not in said
    assert f"Crawled (404) <GET {site.url}gone>" in scrapy(
        "crawl", "site", "-L", "DEBUG", url=site.url
    )
