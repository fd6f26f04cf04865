"""Lists, partial reads, saved pages, sitemaps, one URL and users' columns."""
import gzip
import os
import random
import time

import pytest

from ..running import Rows, read_table
from ..servers import failing, free_port, head, html, moved, page, reply

SENTENCE = "明日の東京は晴れのち曇りで、夕方から雨が降るでしょう。"


def sitemap(*urls, kind="urlset"):
    entry = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return (
        f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'.encode()
    )


def test_each_url_of_a_text_gets_a_row_with_the_page_where_it_ended(scrapy, serve):
    site = serve({"/a": page("A", "/not-followed"), "/old": moved("/a")})
    text = f"まず{site.url}aを見て、\r次に{site.url}old。\r{site.url}gone {site.url}a#again"
    (scrapy.folder / "log.txt").write_bytes(text.encode("cp932"))
    rows = scrapy.rows("urls", origin=site.origin, file="log.txt", allow_private=True)
    assert rows.column("outcome", "title") == {
        "/a": ("ok", "A"),
        "/old": ("redirect", "A"),
        "/gone": ("broken", None),
    }


@pytest.mark.parametrize(
    "file, cause", [("-", "No URL"), ("nowhere", "not exist"), (".", "directory")]
)
def test_an_input_with_no_url_is_an_error(scrapy, file, cause):
    assert cause in scrapy("crawl", "urls", file=file, stdin="setup.py\n", status=2)
    assert not list(scrapy.folder.iterdir())


def test_read_status_asks_for_no_page(scrapy, serve):
    site = serve({"/": page("Home")})
    assert scrapy.urls(site, read="status").column("method", "title") == {"/": ("HEAD", None)}


def test_read_title_hangs_up_early_with_the_same_values(scrapy, serve):
    def slowly(body, **headers):
        def route(seen):
            yield head(content_type="text/html", content_length=len(body), **headers)
            for start in range(0, len(body), 16384):
                yield body[start : start + 16384]
                time.sleep(0.005)

        return route

    chance = random.Random(1)
    text = "".join(f"<p>{SENTENCE}{chance.getrandbits(600):x}" for _ in range(8000))
    described = html(SENTENCE, top="<meta name=description content=天気>", body=text)
    site = serve(
        {
            "/utf-8": slowly(described.encode()),
            "/gzip": slowly(gzip.compress(described.encode()), content_encoding="gzip"),
            "/undeclared": slowly(described.encode("euc_jp")),
            "/no-description": slowly(html("天", body=text).encode("cp932")),
        }
    )
    partial, sent = scrapy.urls(site), site.bytes_sent
    whole = scrapy.urls(site, read="all")
    assert partial.column("title", "description") == whole.column("title", "description")
    assert set(whole.column("title").values()) == {SENTENCE, "天"}
    assert set(partial.column("links", "content_hash", "h1").values()) == {(None, None, None)}
    assert sent < (site.bytes_sent - sent) * 0.7


@pytest.fixture
def saved(tmp_path):
    folder = tmp_path / "saved"
    (folder / "日本 #1").mkdir(parents=True)
    (folder / "日本 #1/天気.HTM").write_bytes(html(SENTENCE, "../a(1).html").encode("euc_jp"))
    (folder / "a(1).html").write_text(html("<b>A</b>", top="<meta name=description content=About>"))
    (folder / "untitled.html").write_text("<p>")
    (folder / os.fsdecode(b"caf\xe9.html")).write_text(html("Café"))
    (folder / "notes.txt").write_text(html("Not a page"))
    (folder / "dangling.html").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.html")
    return folder


def test_a_folder_of_saved_pages(scrapy, saved):
    rows = scrapy.rows("folder", origin=saved.as_uri(), path=saved)
    japanese = (saved / "日本 #1/天気.HTM").as_uri().removeprefix(saved.as_uri())
    assert rows.column("reason", "title") == {
        japanese: (None, SENTENCE),
        "/a(1).html": (None, "<b>A</b>"),
        "/untitled.html": (None, None),
        "/caf%E9.html": (None, "Café"),
        "/dangling.html": ("unreadable", None),
        "/pipe.html": ("unreadable", None),
    }
    assert rows[japanese]["links"][0]["url"] == rows["/a(1).html"]["url"]


def test_a_folder_with_no_page_is_an_error(scrapy):
    assert "No HTML file" in scrapy("crawl", "folder", path=".", status=2)


def test_the_link_page_opens_saved_files(scrapy, saved, browser):
    scrapy("crawl", "folder", "-O", "links.html", path=saved)
    browser.get((scrapy.folder / "links.html").as_uri())
    shown = browser.find_element("tag name", "body").text.splitlines()
    assert {"saved/", "saved/日本 #1/", "<b>A</b>", "About", "untitled.html"} <= set(shown)
    browser.find_element("link text", SENTENCE).click()
    assert browser.current_url == (saved / "日本 #1/天気.HTM").as_uri()


def test_the_link_page_marks_dead_links(scrapy, serve):
    site = serve({"/": page("Home", "/gone")})
    scrapy("crawl", "site", "-O", "links.html", url=site.url)
    assert "dead: 404" in (scrapy.folder / "links.html").read_text()


@pytest.fixture
def mapped(serve):
    site = serve({"/": page("Home", "/linked", "/unlisted"), "/orphan": page("Orphan", "/behind")})
    site.routes.update(dict.fromkeys(["/linked", "/unlisted", "/behind"], page("Any")))
    index = sitemap(*(site.url + name for name in ("index", "packed", "list")), kind="sitemapindex")
    site.routes["/index"] = reply(index)
    site.routes["/packed"] = reply(gzip.compress(sitemap(site.url, site.url + "orphan")))
    site.routes["/list"] = reply(f"{site.url}linked\r\n\r\n")
    return site


@pytest.mark.parametrize("place", ["/robots.txt", "/sitemap.xml"])
def test_sitemaps_show_the_pages_that_no_link_reaches(scrapy, mapped, place):
    named = reply(f"Sitemap: {mapped.url}index")
    mapped.routes[place] = named if place == "/robots.txt" else moved("/index")
    assert scrapy.site(mapped, sitemap="auto").column("in_sitemap", "depth") == {
        "/": (True, 0),
        "/linked": (True, 1),
        "/unlisted": (False, 1),
        "/orphan": (True, None),
        "/behind": (False, None),
    }


def test_a_sitemap_alone_starts_from_every_page_in_it(scrapy, mapped):
    rows = scrapy.rows("site", origin=mapped.origin, sitemap=mapped.url + "index", depth=0)
    assert rows.column("depth") == {"/": 0, "/linked": 0, "/orphan": 0}


def test_a_sitemap_that_fails_is_a_row(scrapy, mapped):
    mapped.routes["/packed"] = reply(gzip.compress(bytes(60 * 1024**2)))
    mapped.routes["/list"] = failing(404)
    reasons = scrapy.site(mapped, sitemap=mapped.url + "index").column("reason")
    assert (reasons["/packed"], reasons["/list"], reasons["/"]) == (
        "too-large",
        "http-status",
        None,
    )
    assert "No start URL gave a page" in scrapy(
        "crawl", "site", sitemap=mapped.url + "list", status=1
    )


def test_the_sitemap_of_a_site_that_has_moved(scrapy, serve, mapped):
    mapped.routes["/sitemap.xml"] = moved("/index")
    rows = scrapy.site(
        mapped, url=serve({"/": moved(mapped.url)}).url, sitemap="auto", check="internal"
    )
    assert rows.column("title", "in_sitemap")["/orphan"] == ("Orphan", True)


def test_a_sitemap_leads_no_further_than_its_own_pages_past_depth(scrapy, mapped):
    mapped.routes["/"] = page("Home", "/linked")
    rows = scrapy.site(mapped, sitemap=mapped.url + "index", depth=0, out="crawl")
    assert rows.column("depth") == {"/": 0, "/linked": None, "/orphan": None}
    findings = read_table(scrapy.folder / "crawl/findings.csv")
    assert findings and "orphan" not in {each["finding"] for each in findings}


def test_a_page_that_is_named_as_a_sitemap_is_still_a_page(scrapy, mapped):
    assert scrapy.site(mapped, sitemap=mapped.url + "linked")["/linked"]["title"] == "Any"
    assert "is not a sitemap" in scrapy.stderr


def test_inspect(scrapy, serve):
    source = html(SENTENCE, top="<meta name=description content=Forecast>")
    site = serve({"/": moved("/a", note="\x1b[2J"), "/a": reply(source.encode("cp932"))})
    said = scrapy("inspect", site.url)
    for expected in ("HTTP/1.1 301", "location: /a", "shift_jis: detected", SENTENCE, "Forecast"):
        assert expected in said
    assert "\x1b" not in said
    assert scrapy("inspect", site.url, "--source") == source
    assert f"HEAD {site.url}a" in scrapy("inspect", site.url, "--head")
    assert "404" in scrapy("inspect", site.url + "gone")
    assert "No answer" in scrapy("inspect", f"127.0.0.1:{free_port()}", status=2)
    assert not list(scrapy.folder.iterdir())


def test_columns_are_read_from_the_decoded_page(scrapy, serve):
    body = html(SENTENCE, "/gone", body="<meta charset=shift_jis><p class=price> 五百\n円</p>")
    site = serve({"/": reply(body.encode("cp932"))})
    columns = {"column.price": "css:.price::text", "column.none": "xpath://h9/text()"}
    scrapy("crawl", "site", "-O", "a.csv", url=site.url, out="crawl", format="csv", **columns)
    extra = Rows(scrapy.folder / "crawl/pages.jsonl", site.origin).column("extra")
    assert extra == {"/": {"price": "五百 円", "none": None}, "/gone": None}
    table = read_table(scrapy.folder / "a.csv")
    assert [line["price"] for line in table] == ["五百 円", ""]
    pages = read_table(scrapy.folder / "crawl/pages.csv")
    assert [{name: line[name] for name in table[0]} for line in pages] == table


@pytest.mark.parametrize(
    "name, form", [("a.txt", "See {}."), ("a.csv", "{},1"), ("a.md", "[Place]({})")]
)
def test_the_link_page_keeps_a_list_s_fragments(scrapy, serve, name, form):
    site = serve({"/": page("Manual")})
    urls = [site.url + "#install", site.url, site.url + "#usage"]
    (scrapy.folder / name).write_text("\n".join(map(form.format, urls)))
    scrapy("crawl", "urls", "-O", "links.html", file=name, allow_private=True)
    links = (scrapy.folder / "links.html").read_text()
    assert all(f'href="{url}"' in links for url in urls)
    assert len(site.requests_for("/")) == 1
