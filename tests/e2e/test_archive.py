"""The WARC archive, and replay."""
import gzip
import io
import subprocess
import sys

import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ..running import Rows
from ..servers import HANG_UP, head, html, moved, page, raw, reply

TITLE = "明日の東京は晴れのち曇りでしょう"
PACKED = gzip.compress(html(TITLE, body="<p class=price>五百円").encode("cp932"))


def warcio_check(path):
    command = [sys.executable, "-m", "warcio.cli", "check", "-v", path]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def site(serve):
    chunked = head(content_type="text/html", transfer_encoding="chunked", content_encoding="gzip")
    routes = {
        "/packed": raw(chunked + b"%x\r\n%s\r\n0\r\n\r\n" % (len(PACKED), PACKED)),
        "/old": moved("/older", set_cookie="id=s3cret"),
        "/older": moved("/caf\xe9"),
        "/short": raw(head(content_length=900), b"<html>", HANG_UP),
        "/paper.pdf": reply("%PDF-", content_type="application/pdf"),
    }
    home = page("Home", *routes, "/gone", "http://gone.test/", "http://[", body="<img src=/a.png>")
    return serve({"/": home, "/caf%E9": page("Café"), **routes})


@pytest.fixture
def crawl(scrapy, site):
    scrapy("crawl", "site", url=site.url, out="crawl", archive=True)
    return scrapy.folder / "crawl"


def test_the_archive_is_standard_and_holds_the_bytes_as_received(crawl, site):
    assert "digest pass" in warcio_check(crawl / "archive.warc.gz")
    with (crawl / "archive.warc.gz").open("rb") as file:
        responses = {
            record.rec_headers["WARC-Target-URI"]: record.raw_stream.read()
            for record in ArchiveIterator(file)
            if record.rec_type == "response"
        }
    assert responses[site.url + "packed"] == PACKED and site.url + "older" in responses
    whole = gzip.decompress((crawl / "archive.warc.gz").read_bytes())
    assert b"location: /caf\xe9" in whole and b"s3cret" not in whole


def test_no_record_makes_a_replay_tool_wait_for_a_body_or_take_a_head_for_a_get(scrapy, site):
    site.routes["/"] = page("Home", "/old", body="<img src=/a.png>")
    site.routes["/a.png"] = reply(b"\x89PNG", content_type="image/png")
    scrapy("crawl", "site", url=site.url, out="crawl", archive=True)
    methods, answers = {}, {}
    with (scrapy.folder / "crawl/archive.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file):
            header = record.rec_headers.get_header
            if record.rec_type == "request":
                methods[header("WARC-Record-ID")] = record.http_headers.protocol
            elif record.rec_type == "response":
                held = str(len(record.raw_stream.read()))
                assert record.http_headers.get_header("Content-Length", held) == held
                answers[header("WARC-Target-URI")] = methods.get(header("WARC-Concurrent-To"))
    assert (answers[site.url], answers[site.url + "a.png"]) == (None, "HEAD")


def test_replay_gives_the_live_rows_with_no_network(scrapy, crawl, site):
    site.seen.clear()
    assert scrapy.rows("replay", path=crawl) == Rows(crawl / "pages.jsonl")
    rows = scrapy.rows("replay", origin=site.origin, path=crawl, **{"column.p": "css:.price::text"})
    assert rows["/packed"]["extra"] == {"p": "五百円"} and not site.seen


def test_replay_of_a_list_with_partial_reads(scrapy, site):
    site.routes["/large"] = page("Large", body="<p>text" * 500_000)
    live = scrapy.urls(site, out="crawl", archive=True)
    assert live["/large"]["links"] is None
    assert scrapy.rows("replay", origin=site.origin, path="crawl") == live


@pytest.mark.parametrize("cut, zeros", [(3, 0), (150, 0), (150, 4000)])
def test_a_torn_archive_loses_only_its_last_record(scrapy, crawl, cut, zeros):
    archive = crawl / "archive.warc.gz"
    archive.write_bytes(archive.read_bytes()[:-cut] + bytes(zeros))
    live = list(Rows(crawl / "pages.jsonl").items())
    assert list(scrapy.rows("replay", path=crawl).items()) == live[:-1]


def test_a_damaged_archive_gives_the_rows_before_the_damage_and_an_error(scrapy, crawl):
    damaged = bytearray((crawl / "archive.warc.gz").read_bytes())
    damaged[damaged.index(b"\x1f\x8b\x08\x00", len(damaged) // 2) - 6] ^= 1  # in a checksum
    (crawl / "archive.warc.gz").write_bytes(damaged)
    rows = scrapy.rows("replay", path=crawl, status=1)
    assert rows and rows.items() < Rows(crawl / "pages.jsonl").items()
    assert "from byte" in scrapy.stderr and "from byte" in scrapy("search", crawl, "a", status=2)


def test_several_archives_give_each_url_its_last_row(scrapy, crawl):
    (folder := scrapy.folder / "warcs").mkdir()
    (folder / "1.warc.gz").write_bytes((crawl / "archive.warc.gz").read_bytes() * 2)
    (folder / "2.warc").write_bytes(gzip.decompress((folder / "1.warc.gz").read_bytes())[:-300])
    assert scrapy.rows("replay", path=folder) == Rows(crawl / "pages.jsonl")


def test_a_warc_from_wget(scrapy, site, program):
    site.routes["/"] = page("Home", "/packed", "/old", "/gone")
    command = [program("wget"), "-qr", "--no-proxy", "--no-iri", "--warc-file=wget", site.url]
    subprocess.run(command, cwd=scrapy.folder)
    rows = scrapy.rows("replay", origin=site.origin, path="wget.warc.gz")
    assert rows.column("outcome", "title").items() >= {
        ("/", ("ok", "Home")),
        ("/packed", ("ok", TITLE)),
        ("/old", ("redirect", None)),
        ("/gone", ("broken", None)),
    }
    assert rows["/old"]["final_url"] == site.url + "caf%E9"


def test_a_revisit_record_takes_the_body_that_it_repeats(scrapy):
    headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
    with (scrapy.folder / "plain.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        body = io.BytesIO(html("Same").encode())
        first = writer.create_warc_record("http://a.test/1", "response", body, http_headers=headers)
        writer.write_record(first)
        digest, date = (first.rec_headers[name] for name in ("WARC-Payload-Digest", "WARC-Date"))
        for path, status in ("/2", "200 OK"), ("/3", "404 Gone"), ("/1", "304 Same"):
            headers.statusline = status
            revisit = "http://a.test" + path, digest, "http://a.test/1", date, headers
            writer.write_record(writer.create_revisit_record(*revisit))
    rows = scrapy.rows("replay", origin="http://a.test", path="plain.warc").column(
        "status", "title"
    )
    assert rows == {"/1": (200, "Same"), "/2": (200, "Same"), "/3": (404, None)}


def test_what_cannot_be_replayed_is_refused(scrapy, site):
    scrapy("crawl", "site", url=site.url, out="bare")
    assert "without archive=true" in scrapy("crawl", "replay", path="bare", status=2)
    assert "as WARC" in scrapy("crawl", "replay", path="bare/report.html", status=2)
