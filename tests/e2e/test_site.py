"""Which URLs a site crawl takes on, and what their rows say."""
import hashlib
import random

import pytest

from spiders_project.items import FIELD_NAMES

from ..running import TIMINGS
from ..servers import delayed, failing, html, moved, page, reply, tree_site

PICTURE = reply(b"\x89PNG", content_type="image/png")


def test_a_row_has_every_field(scrapy, serve):
    body = """<html lang="en"><title>Tea &amp; cups</title><meta name=description content="All">
        <link rel=canonical href=/><meta name=robots content=noarchive><h1>Our <b>tea</b></h1>
        <a href="/gone#top" title="Sold out" rel=nofollow>Sale</a><img src=a.png alt=Leaf>"""
    headers = {"server": "Kettle/1", "last_modified": "Tue, 03 May 2022 10:00:00 GMT"}
    site = serve({"/": reply(body, x_robots_tag="noindex", **headers), "/a.png": PICTURE})
    rows = scrapy.site(site, audit=False)
    assert all(tuple(row) == FIELD_NAMES for row in rows.values())
    assert rows.without(*TIMINGS)["/"] == {
        **dict.fromkeys(FIELD_NAMES),
        "indexing_headers": "x-robots-tag: noindex",
        "url": site.url,
        "outcome": "ok",
        "status": 200,
        "method": "GET",
        "redirects": [],
        "final_url": site.url,
        "final_status": 200,
        "internal": True,
        "depth": 0,
        "content_type": "text/html",
        "size": len(body),
        "server": "Kettle/1",
        "last_modified": "2022-05-03T10:00:00Z",
        "title": "Tea & cups",
        "description": "All",
        "h1": "Our tea",
        "lang": "en",
        "canonical": site.url,
        "robots": "noarchive, noindex",
        "content_hash": hashlib.sha256(body.encode()).hexdigest(),
        "encoding": "utf-8",
        "encoding_source": "header",
        "declared_encoding": "utf-8",
        "anchors": [],
        "fragment_links": [],
        "last_modified_header": headers["last_modified"],
        "content_encoding": "identity",
        "links": [
            dict(url=f"{site.url}gone", kind="link", text="Sale", title="Sold out", nofollow=True)
        ],
        "images": [{"url": f"{site.url}a.png", "alt": "Leaf"}],
    }
    assert rows.column("outcome", "method", "referrer", "title") == {
        "/": ("ok", "GET", None, "Tea & cups"),
        "/a.png": ("ok", "HEAD", site.url, None),
        "/gone": ("broken", "GET", site.url, None),
    }
    assert site.seen[0].headers["user-agent"].startswith("Sitecensus/")


def test_blocked_is_kept_apart_from_broken(scrapy, serve):
    outcomes = {f"/{status}": "blocked" for status in (401, 403, 407, 429, 451, 999)}
    outcomes.update({f"/{status}": "broken" for status in (400, 404, 410, 500, 503)})
    routes = {path: failing(int(path[1:]), retry_after="0") for path in outcomes}
    rows = scrapy.site(serve({"/": page("Home", *routes), **routes}))
    assert rows.column("outcome") == {"/": "ok", **outcomes}


def test_urls_that_fingerprints_would_merge_or_rewrite_stay_as_they_are(scrapy, serve):
    targets = ["/?a=1&b=2", "/?b=2&a=1", "/?a", "/?a=", "/?q=%2B", "/?q=+", "/?", "/?q={^}|"]
    targets += ["/a%23b", "/%7Ea", "/~a", "/A", "/a", "/a//b", "/long" + "g" * 3000]
    site = serve({"/": page("Home", *targets, "/x/../a", "/a#!b", "/./")})
    site.otherwise = page("Any")
    assert set(scrapy.site(site)) == {"/", *targets}
    assert sorted(seen.target for seen in site.seen) == sorted(["/", "/robots.txt", *targets])


def test_an_invalid_link_is_a_row_and_other_schemes_are_only_listed(scrapy, serve):
    hrefs = ["http://[bad", "mailto:a@example.com", "javascript:go()", "#top", "/fine"]
    rows = scrapy.site(serve({"/": page("Home", *hrefs), "/fine": page("Fine")}))
    assert rows.column("reason") == {"/": None, "/fine": None, "http://[bad": "invalid-url"}
    assert [link["url"] for link in rows["/"]["links"]][:2] == hrefs[:2]


@pytest.mark.parametrize(
    "start, scope, crawled",
    [
        ("/docs/a.html", "path", {"/docs/a.html", "/docs/b/c"}),
        ("/d%6fcs/", "path", {"/d%6fcs/", "/docs/a.html", "/docs/b/c"}),
        ("/docs", "path", {"/docs", "/docs/a.html", "/docs/b/c"}),
        ("/docs/a.html", "host", {"/docs/a.html", "/docs/b/c", "/docs-old", "/"}),
    ],
)
def test_scope_within_a_host(scrapy, serve, start, scope, crawled):
    site = serve()
    site.otherwise = page("Any", "/docs/a.html", "/docs/b/c", "/docs-old", "/")
    rows = scrapy.site(site, url=site.origin + start, scope=scope)
    assert {path for path, row in rows.items() if row["title"]} == crawled
    assert {"/docs-old", "/"} <= set(rows)


@pytest.mark.parametrize("scope, crawled", [("host", {"www"}), ("domain", {"www", "blog"})])
def test_twins_and_subdomains(scrapy, serve, scope, crawled):
    site, other_port = serve(name="shop.test"), serve({"/": page("Other")}, name="shop.test")
    hosts = {name: f"http://{name}.shop.test:{site.port}/" for name in ("www", "blog")}
    site.routes["/"] = page("Home", *hosts.values(), other_port.url)
    rows = scrapy.site(site, scope=scope, allow_private=True)
    assert {name for name, url in hosts.items() if rows[url]["title"]} == crawled
    assert rows.column("internal", "title")[other_port.url] == (False, None)


def test_a_scope_of_one_page_points_to_scope_host(scrapy, serve):
    site = serve({"/about": page("About", "/"), "/": page("Home")})
    assert "scope=host" in scrapy("crawl", "site", url=site.origin + "/about")


@pytest.mark.parametrize(
    "check, checked",
    [("all", {"asset", "up", "away"}), ("internal", {"asset", "up"}), ("none", ())],
)
def test_check(scrapy, serve, check, checked):
    other = serve()
    site = serve({"/in/": page("Home", "/up", other.url + "away", body="<img src=asset>")})
    rows = scrapy.site(site, url=site.url + "in/", check=check)
    assert {url.rpartition("/")[2] for url in rows} == {"", *checked}
    assert bool(other.seen) == (check == "all")


def test_include_and_exclude(scrapy, serve):
    site = serve({"/": page("Home", "/tea/a", "/tea/logout", "/cups", "/tea/hop")})
    site.routes.update({"/tea/a": page("A"), "/tea/hop": moved("/tea/logout")})
    rows = scrapy.site(site, include="/tea/", exclude="logout")
    assert rows.column("outcome", "final_status") == {
        "/": ("ok", 200),
        "/tea/a": ("ok", 200),
        "/tea/hop": ("redirect", None),
    }
    assert not site.requests_for("/tea/logout") and not site.requests_for("/cups")


def test_repeated_urls_and_patterns_add_up(scrapy, serve):
    site = serve({"/": page("Home", "/logout", "/delete")})
    first = ["-a", "exclude=logout", "-a", f"url={site.url}other"]
    assert set(scrapy.site(site, *first, exclude="delete")) == {"/", "/other"}


def test_depth_is_exact_and_the_deepest_assets_are_checked(scrapy, serve):
    rows = scrapy.site(serve(tree_site(30)), depth=1)
    assert set(rows) == {"/", "/1", "/old", "/3", "/gone", "/1.png", "/3.png"}
    assert "limited by depth=1" in scrapy.stderr


def test_max_pages_takes_the_nearest(scrapy, serve):
    site = serve({"/": page("Home", "/b", "/a"), "/b": page("B", "/b/2", "/b/1")})
    site.routes["/a"] = delayed(0.3, page("A", "/a/1"))
    assert set(scrapy.site(site, max_pages=5)) == {"/", "/a", "/b", "/a/1", "/b/1"}


def test_depth_is_the_fewest_clicks_whatever_answers_first(scrapy, serve):
    chance = random.Random(1)
    links = {n: chance.sample(range(60), 3) for n in range(60)}
    depths, edge = {0: 0}, [0]
    for number in edge:
        for target in links[number]:
            if target not in depths:
                depths[target] = depths[number] + 1
                edge.append(target)

    def route(number):
        answer = page(number, *(f"/{target}.html" for target in links[number]))
        return lambda seen: delayed(chance.choice([0, 0, 0, 0.15]), answer)(seen)

    site = serve({f"/{number}.html": route(number) for number in links})
    first, second = (scrapy.site(site, url=site.url + "0.html") for _ in range(2))
    assert first.column("depth") == {f"/{number}.html": depths[number] for number in depths}
    assert first.without(*TIMINGS) == second.without(*TIMINGS)


def test_a_late_short_cut_brings_pages_within_depth(scrapy, serve):
    site = serve({"/": page("Home", "/slow", "/a"), "/a": page("A", "/b"), "/b": page("B", "/c")})
    site.routes.update({"/slow": delayed(0.5, page("Slow", "/c")), "/c": page("C", "/d")})
    assert scrapy.site(site, depth=3).column("depth")["/d"] == 3


def test_an_asset_that_is_later_linked_is_crawled_as_a_page(scrapy, serve):
    site = serve({"/": page("Home", "/slow", body="<embed src=/both>"), "/both": page("Both")})
    site.routes["/slow"] = delayed(0.3, page("Slow", "/both"))
    assert scrapy.site(site)["/both"]["title"] == "Both"


def test_frames_and_refreshes_are_followed(scrapy, serve):
    frames = "<frameset><frame src=/frame><noframes><a href=/plain>Plain</a></noframes>"
    site = serve({"/": reply(frames, refresh="5; url=/next")})
    site.otherwise = page("Any")
    assert set(scrapy.site(site)) == {"/", "/frame", "/plain", "/next"}


def test_a_nofollow_page_has_its_links_listed_and_not_taken_on(scrapy, serve):
    site = serve({"/": page("Home", "/a", top='<meta name="ROBOTS" content="NoFollow">')})
    rows = scrapy.site(site)
    assert (set(rows), len(rows["/"]["links"])) == ({"/"}, 1)
    assert "links on 1 page marked nofollow" in scrapy.stderr
    assert set(scrapy.site(site, ROBOTSTXT_OBEY=0)) == {"/", "/a"}


def test_a_page_is_known_by_its_content(scrapy, serve):
    routes = {
        "/untyped": reply("<html lang=en><title>Found</title>", content_type=None),
        "/xhtml": reply('<script src="a"/>' + html("Found"), content_type="application/xhtml+xml"),
        "/paper.html": reply("%PDF-1.4 <title>Not a page</title>"),
        "/text": reply(html("Not a page"), content_type="text/plain"),
    }
    titles = scrapy.site(serve({"/": page("Home", *routes), **routes})).column("title")
    assert [titles[path] for path in routes] == ["Found", "Found", None, None]


def test_encodings_mix_in_one_crawl_and_text_has_one_form(scrapy, serve):
    pages = {
        "/sjis": ("①髙橋商店のご案内ﾃｽﾄ", "cp932", "text/html; charset=Shift_JIS"),
        "/gbk": ("朱镕基访问北京大学并发表讲话", "gbk", "text/html; charset=gb2312"),
        "/jis": ("東京の天気予報", "iso2022_jp", "text/html"),
        "/mislabelled": ("Новости нашего города", "cp1251", "text/html; charset=utf-8"),
    }
    routes = {
        path: reply(html(title).encode(codec), content_type=label)
        for path, (title, codec, label) in pages.items()
    }
    site = serve({"/": page(" Cafe\u0301\x07\n \ufa19 ", *routes), **routes})
    titles = {path: title for path, (title, *_) in pages.items()}
    assert scrapy.site(site).column("title") == {"/": "Café \ufa19", **titles}


def test_the_encoding_argument_is_for_pages_that_declare_none(scrapy, serve):
    site = serve({"/": reply(html("Žluťoučký", "/a").encode("cp1250"), content_type="text/html")})
    site.routes["/a"] = page("Café")
    assert scrapy.site(site, encoding="windows-1250").column("title", "encoding_source") == {
        "/": ("Žluťoučký", "given"),
        "/a": ("Café", "header"),
    }


def test_a_users_own_components_join_in(scrapy, serve):
    (scrapy.folder / "mine.py").write_text(
        "class Shout:\n"
        "    def process_item(self, row, spider):\n"
        "        row.title = row.title.upper()\n"
        "        return row\n"
        "    def process_request(self, request, spider):\n"
        "        request.headers['X-Mine'] = 'yes'\n"
    )
    site, mine = serve({"/": page("Home")}), '{"mine.Shout": 550}'
    assert (
        scrapy.site(site, ITEM_PIPELINES=mine, DOWNLOADER_MIDDLEWARES=mine)["/"]["title"] == "HOME"
    )
    assert site.seen[-1].headers["x-mine"] == "yes"
