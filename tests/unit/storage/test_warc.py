"""Our own archives written and read again, and the records that other tools write."""
import gzip
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.errors import UserError
from spiders_project.items import Exchange, Rendering, Row
from spiders_project.storage.warc import ArchiveWriter, archived_rows, keep_first_rows
from spiders_project.storage.warc_collection import WarcCollection
from spiders_project.web.http.media import parse_head

from ...servers import head

URL = "http://a.test/"
PAGE = b"<!DOCTYPE html><title>Tea</title>" + b"<p>Steep it briefly." * 50


def answer(body=PAGE, status=200, **headers):
    return (
        head(status, **{"content_type": "text/html", "content_length": len(body), **headers}) + body
    )


def record(kind, block, url=URL, **headers):
    headers = {"WARC-Type": kind, "WARC-Target-URI": url, "Content-Length": len(block), **headers}
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return b"WARC/1.0\r\n%s\r\n%s\r\n\r\n" % (lines.encode(), block)


def linked_from_answer(method, block):
    request = record("request", b"%s / HTTP/1.1\r\n\r\n" % method, WARC_Record_ID=method)
    return request + record("response", block, WARC_Concurrent_To=method)


def linked_from_request(method, block):
    request = record("request", b"%s / HTTP/1.1\r\n\r\n" % method, WARC_Concurrent_To=method)
    return record("response", block, WARC_Record_ID=method) + request


def in_order(method, block):
    request = record("request", b"%s / HTTP/1.1\r\n\r\n" % method, WARC_Record_ID=method)
    return request + record("response", block)


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    def rows_of(*records):
        path = tmp_path_factory.mktemp("warc") / "other.warc"
        path.write_bytes(b"".join(records))
        rows = WarcCollection([path], 100_000, 10).rows()
        return [(row.outcome, row.reason, row.method, held and held.body) for row, held in rows]

    return rows_of


READ = [("ok", None, "GET", PAGE)]


@pytest.mark.parametrize("pair", [linked_from_answer, linked_from_request, in_order])
def test_only_a_get_gives_the_page(replay, pair):
    get, post = pair(b"GET", answer()), pair(b"POST", answer(b"<p>Thanks", 405))
    bare = pair(b"HEAD", head(content_type="text/html"))
    assert replay(get, bare, post) == replay(post, bare, get) == READ
    assert replay(bare, post) == [("ok", None, "HEAD", None)]
    assert replay(post) == []


@pytest.mark.parametrize(
    "later",
    [
        head(content_type="text/html", content_length=900),
        answer(PAGE[:20], 206),
        head(304),
        head(100),
    ],
)
def test_a_lesser_answer_leaves_the_whole_one_standing(replay, later):
    assert replay(record("response", answer()), record("response", later)) == READ


def chunked(end):
    top = head(content_type="text/html", transfer_encoding="chunked")
    return top + b"5\r\n%s\r\n%x\r\n%s" % (PAGE[:5], len(PAGE) - 5, PAGE[5:]) + end


@pytest.mark.parametrize(
    "block",
    [
        head(100) + head(103, link="</a.css>") + answer(),
        chunked(b"\r\n0\r\n\r\n"),
        chunked(b"\r\n0\r\n"),
        answer(transfer_encoding="chunked", content_length=None),
        answer(content_encoding="gzip", content_length=9000),
        answer(content_encoding="br"),
        answer(gzip.compress(PAGE, mtime=0), content_encoding="gzip", content_length=9000),
    ],
)
def test_a_whole_page_is_read_however_it_was_kept(replay, block):
    assert replay(record("response", block)) == READ


def test_a_resource_record_is_a_page_if_it_has_a_web_address(replay):
    others = record("resource", b"log", url="metadata://gnu.org/wget.log")
    assert replay(record("resource", PAGE, Content_Type="text/html"), others) == READ


@pytest.mark.parametrize(
    "block",
    [
        answer()[:-9],
        chunked(b"")[:-9],
        answer(gzip.compress(PAGE, mtime=0), content_encoding="gzip")[:-30],
    ],
)
def test_a_short_body_is_the_servers_fault_unless_the_tool_cut_it(replay, block):
    assert replay(record("response", block)) == [("broken", "truncated", "GET", None)]
    unread = [("skipped", "unreadable", "GET", None)]
    assert replay(record("response", block, WARC_Truncated="length")) == unread
    assert replay(record("response", block)[:-10]) == unread


def test_brotli_is_read_and_cannot_expand_far_past_the_limit(replay):
    brotli = pytest.importorskip("brotli")

    def packed(body):
        return record("response", answer(body, content_encoding="br"))

    assert replay(packed(brotli.compress(PAGE))) == READ
    assert replay(packed(brotli.compress(PAGE)[:-4])) == [("broken", "protocol", "GET", None)]
    stream = brotli.Compressor(quality=4)
    bomb = b"".join(stream.process(b"<p>" * 2**20) for _ in range(100)) + stream.finish()
    tracemalloc.start()
    rows, peak = replay(packed(bomb)), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == [("skipped", "too-large", "GET", None)] and peak < 50 * 2**20


def test_a_page_over_the_limit_is_too_large(replay):
    for block in answer(PAGE * 200), answer(PAGE * 200, content_length=None):
        assert replay(record("response", block)) == [("skipped", "too-large", "GET", None)]


@given(st.integers(0, 500), st.integers(0, 9), st.binary(max_size=9))
def test_a_damaged_file_gives_rows_or_a_plain_error(replay, at, lost, inserted):
    whole = linked_from_answer(b"GET", chunked(b"\r\n0\r\n\r\n"))
    try:
        assert len(replay(whole[:at] + inserted + whole[at + lost :])) <= 1
    except UserError as error:
        assert "from byte" in str(error)


def exchange(body, url=URL, content_type="text/html", **fields):
    top = head(content_type=content_type, transfer_encoding="chunked")
    return Exchange(url, "GET", 200, top, parse_head(top)[1], body, body, **fields)


@pytest.fixture
def again(tmp_path):
    def write_and_read(row, last):
        row._exchanges = (replace(last, fetched_at="2022-06-01T00:00:00Z"),)
        writer = ArchiveWriter(path := tmp_path / "archive.warc.gz", {})
        for _ in range(2):
            writer.add(row)
        writer.close()
        assert keep_first_rows(path, 1) == 1
        [found] = archived_rows(path)
        assert list(WarcCollection([path], 10, 10).rows()) == [found]
        return found

    return write_and_read


def test_a_rendered_hash_route_comes_back_with_its_dom_and_its_facts(again):
    facts = {"url": URL + "#/tea", "etag": '"é"', "rendered": True, "scripts": {"error": "x"}}
    rendering = Rendering("<title>茶</title>", None, ("TypeError",), URL + "next")
    last = exchange(PAGE, URL + "#/tea", rendering=rendering)
    row, held = again(Row(**facts, title="茶", content_hash="0"), last)
    assert row == Row(**facts)
    assert (held.url, held.body, held.rendering) == (last.url, PAGE, rendering)
    assert held.headers == last.headers


def test_a_failed_rendering_comes_back(again):
    last = exchange(PAGE, rendering=Rendering(None, "It timed out."))
    assert again(Row(URL, content_hash="0"), last)[1].rendering == last.rendering


def test_a_body_that_is_no_page_comes_back_too(again):
    row, held = again(Row(URL, content_type="text/css"), exchange(b"a{}", content_type="text/css"))
    assert (row.anchors, held.body) == (None, b"a{}")


def test_a_page_read_for_its_anchors_is_marked(again):
    row, held = again(Row(URL, anchors=["top"]), exchange(PAGE))
    assert (row.anchors, held.body) == ([], PAGE)
