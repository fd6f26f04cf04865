"""Sitemaps with flaws, and feeds."""
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.sitemap import read_sitemap

URLS = st.from_regex(r"http://a\.test/[a-z]{1,5}\?a=1(&(copy|b|lt)=2)?", fullmatch=True)
FLAWS = [
    "<url><loc>http://a.test/flawed?a&b</loc></url>",
    "<url><loc>http://a.test/flawed</url>",
    "<url><loc>http://a.test/flawed</loc>",
    "<url><loc></loc><lastmod>\0 < &nbsp;</url>",
    "<url><image:image><image:loc>http://a.test/i.png</image:loc></image:image></url>",
    "<!-- <url><loc>http://a.test/hidden</loc></url> -->",
    "<url/>",
    "</urlset><?xml version='1.0'?><urlset>",
    "<urlset>",
    "<br /><b>Notice</b>: Undefined index",
]


def read(text):
    return read_sitemap("http://a.test/sitemap.xml", text.encode(), 10**6)


@given(st.lists(st.tuples(st.sampled_from(FLAWS), URLS), max_size=8))
def test_a_flaw_costs_no_other_entry(entries):
    text = "".join(f"{flaw}<url><loc>\n{escape(url)} </loc></url>" for flaw, url in entries)
    pages = read(f"<urlset>{text}</urlset>").pages
    assert [url for url in pages if "flawed" not in url] == [url for _, url in entries]


@given(st.integers(8, 140))
def test_a_cut_file_gives_no_cut_url(length):
    text = "<urlset>" + "<url><loc>http://a.test/whole</loc></url>" * 3
    assert set(read(text[:length]).pages) <= {"http://a.test/whole"}


@pytest.mark.parametrize(
    "text",
    [
        '<feed><link href="/home"/><entry><link rel="edit" href="/e"/><link href="/a"/>'
        "<link rel='enclosure' href='/a.mp3'/><source><link href='/s'/></source></entry></feed>",
        "<rss><channel><link>http://a.test/</link><item><link><![CDATA[http://a.test/a]]></link>"
        '<description><![CDATA[<link href="/style.css">]]></description></item></channel></rss>',
        "<s:urlset><s:url><s:loc>/a</s:loc><xhtml:link href='/fr'/></s:url></s:urlset>",
    ],
)
def test_only_pages_are_taken(text):
    assert read(text) == (["http://a.test/a"], [])
