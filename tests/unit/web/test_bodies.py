"""Chunks, compression and sitemaps."""
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.items import FaultError
from spiders_project.web.http.chunks import Chunks
from spiders_project.web.http.compression import Inflater
from spiders_project.web.sitemap import read_sitemap

SITEMAP = "http://a.test/sitemap.xml"


def in_pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@given(st.lists(st.binary(min_size=1)), st.sampled_from([b"\r\n", b"\n"]), st.integers(1, 40))
def test_chunks_give_the_same_body_however_they_arrive(parts, end, size):
    framed = b"".join(b"%X%s%s%s" % (len(part), end, part, end) for part in parts) + b"0" + 2 * end
    chunks = Chunks()
    assert b"".join(map(chunks.read, in_pieces(framed, size))) == b"".join(parts)
    assert chunks.ended


@given(st.lists(st.binary(), min_size=1), st.integers(1, 40))
def test_gzip_gives_the_same_body_however_it_arrives(members, size):
    inflater = Inflater("gzip", 10**6)
    pieces = in_pieces(b"".join(map(gzip.compress, members)), size)
    assert b"".join(map(inflater.feed, pieces)) == b"".join(members)
    inflater.finish()


def test_a_hand_made_sitemap():
    body = """\ufeff <?xml version="1.0"?><urlset xmlns="urn:any" xmlns:i="urn:image">
        <url><loc> http://a.test/?a=1&b=2&amp;c </loc><i:image><i:loc>/no</i:loc></i:image></url>
        <url><loc><![CDATA[/é?x&y]]></loc></url><url><loc>file:///etc/hosts</loc></url>"""
    pages = ["http://a.test/?a=1&b=2&c", "http://a.test/%C3%A9?x&y"]
    assert read_sitemap(SITEMAP, body.encode(), 10**6) == (pages, [])


def test_a_sitemap_cannot_read_a_local_file(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    body = f"""<!DOCTYPE u [<!ENTITY e SYSTEM "{secret.as_uri()}">]>
        <urlset><url><loc>http://a.test/&e;</loc></url></urlset>"""
    assert read_sitemap(SITEMAP, body.encode(), 10**6).pages == ["http://a.test/&e;"]


@pytest.mark.parametrize(
    "body",
    [
        b"<b>Warning</b>: x<?xml version='1.0'?><urlset><url><loc>/a</loc></url></urlset>",
        b"<rss><channel><link>/</link><item><link>/a</link></item></channel></rss>",
        b"<feed xmlns='urn:atom'><link href='/'/><entry><link href='/a'/></entry></feed>",
    ],
)
def test_other_forms_of_sitemap(body):
    assert read_sitemap(SITEMAP, body, 10**6).pages == ["http://a.test/a"]


PIECES = [b"<urlset>", b"<url>", b"<loc>", b"</loc>", b"http://a.test/", b"&", b"<", b"\x1f\x8b"]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3)).map(b"".join))
def test_any_sitemap_gives_web_urls_or_a_fault(body):
    try:
        sitemap = read_sitemap(SITEMAP, body, 10**6)
        assert sitemap is None or all(url.startswith("http") for url in sitemap.pages)
    except FaultError as error:
        assert error.fault.reason == "protocol"


def test_a_gzipped_sitemap_stops_at_the_limit():
    with pytest.raises(FaultError, match="too-large"):
        read_sitemap(SITEMAP, gzip.compress(bytes(10**7)), 10**6)
