"""Redirect chains, loops and cookies."""
from ..running import TIMINGS
from ..servers import delayed, failing, moved, page, reply


def test_a_chain_is_kept_whole_and_its_target_has_its_own_row(scrapy, serve):
    site = serve({"/": page("Home", "/a", "/dir"), "/a": moved("b"), "/b": moved("/dir/", 307)})
    site.routes.update({"/dir": moved("/dir/"), "/dir/": page("Folder", "/")})
    rows = scrapy.site(site)
    assert rows.column("outcome", "status", "final_status", "title", "depth") == {
        "/": ("ok", 200, 200, "Home", 0),
        "/a": ("redirect", 301, 200, None, 1),
        "/dir": ("redirect", 301, 200, None, 1),
        "/dir/": ("ok", 200, 200, "Folder", 1),
    }
    assert rows["/a"]["final_url"] == site.url + "dir/"
    assert rows["/a"]["redirects"] == [
        {"url": site.url + "a", "status": 301},
        {"url": site.url + "b", "status": 307},
    ]


def test_chains_that_go_wrong(scrapy, serve):
    expected = {
        "/self": "redirect-loop",
        "/ping": "redirect-loop",
        "/far": "too-many-redirects",
        "/nowhere": "bad-redirect",
        "/invalid": "bad-redirect",
        "/mail": "bad-redirect",
        "/to-gone": "http-status",
    }
    site = serve({"/": page("Home", *expected), "/self": moved("/self"), "/gone": failing(404)})
    site.routes.update({"/ping": moved("/pong"), "/pong": moved("/ping")})
    site.routes.update({"/nowhere": reply(status=302), "/invalid": moved("http://[")})
    site.routes.update({"/mail": moved("mailto:a@example.com"), "/to-gone": moved("/gone")})
    site.otherwise = lambda seen: moved(seen.target + "r")(seen)
    rows = scrapy.site(site, ROBOTSTXT_OBEY=0)
    assert rows.column("reason") == {"/": None, "/gone": "http-status", **expected}
    assert {rows[path]["outcome"] for path in expected} == {"broken"}
    assert len(rows["/far"]["redirects"]) == 21


def test_a_redirect_to_itself_that_sets_a_cookie_is_ok(scrapy, serve):
    cookie = "pass=1; Domain=localhost; Secure"

    def gate(seen):
        let_in = seen.headers.get("cookie") == "pass=1"
        return (page("Inside") if let_in else moved("/", 302, set_cookie=cookie))(seen)

    site = serve({"/": gate}, name="localhost")
    assert scrapy.site(site).column("outcome", "title") == {"/": ("ok", "Inside")}
    assert scrapy.site(site, COOKIES_ENABLED=0, status=1)["/"]["reason"] == "redirect-loop"


def test_cookies_stay_with_their_site(scrapy, serve):
    other = serve({"/": page("Other")}, name="other.example.com")
    site = serve(
        {"/": moved("/a", set_cookie="id=1"), "/a": page("A", other.url)}, name="shop.test"
    )
    scrapy.site(site, allow_private=True)
    assert site.requests_for("/a")[0].headers["cookie"] == "id=1"
    assert [seen.headers.get("cookie") for seen in other.seen] == [None]


def test_a_location_is_escaped_byte_for_byte(scrapy, serve):
    site = serve({"/": moved("/caf\xe9 \xe6\x9d\xb1#x"), "/caf%E9%20%E6%9D%B1": page("Found")})
    assert scrapy.site(site)["/caf%E9%20%E6%9D%B1"]["title"] == "Found"


def test_where_a_start_url_lands_is_in_scope(scrapy, serve):
    new = serve({"/shop/": page("Shop", "a"), "/shop/a": page("A")})
    old = serve({"/": delayed(0.3, moved(new.url + "shop/"))})
    early = serve({"/": page("Early", new.url + "shop/a")})
    rows = scrapy.site(new, url=f"{old.url} {early.url}")
    assert rows.column("title", "internal")["/shop/a"] == ("A", True)


def test_a_page_reached_through_another_site_does_not_depend_on_timing(scrapy, serve):
    site, other = serve(), serve()
    site.routes.update({"/listed": page("Listed"), "/hidden": page("Hidden", "/behind")})
    site.routes.update({"/sitemap.xml": reply(site.url + "listed")})
    site.routes["/"] = page("Home", "/a", other.url + "listed", other.url + "hidden")
    crawls = []
    for ours, theirs in (0.5, 0), (0, 0.5):
        site.routes["/a"] = delayed(ours, page("A"))
        other.otherwise = delayed(theirs, lambda seen: moved(site.origin + seen.target)(seen))
        crawls.append(scrapy.site(site, sitemap="auto").without(*TIMINGS))
    assert crawls[0] == crawls[1] and crawls[0]["/behind"]["depth"] == 2


def test_a_redirect_to_another_site_is_checked_and_not_crawled(scrapy, serve):
    other = serve({"/": page("Other", "/deeper")})
    site = serve({"/": page("Home", "/out"), "/out": moved(other.url)})
    rows = scrapy.site(site)
    assert rows.column("final_url", "final_status", "title")["/out"] == (other.url, 200, None)
    assert scrapy.site(site, check="internal")["/out"]["final_status"] is None
    assert [seen.target for seen in other.seen] == ["/"]
