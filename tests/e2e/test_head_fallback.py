"""Status checks with HEAD, and the GET that confirms a failure."""
import time
from email.utils import formatdate

import pytest

from ..servers import HANG_UP, endless, failing, head, moved, page, raw, reply, silent

FINE = reply("x", content_type="text/plain")


def by_method(on_head, on_get=FINE):
    return lambda seen: (on_head if seen.method == "HEAD" else on_get)(seen)


def test_every_failure_of_head_is_confirmed_by_one_get(scrapy, serve):
    on_head = {f"/{status}": failing(status) for status in (400, 403, 404, 405, 500, 501, 503)}
    on_head.update({"/closes": raw(HANG_UP), "/hangs": silent, "/misleads": moved("/gone")})
    other = serve({path: by_method(route) for path, route in on_head.items()})
    site = serve({"/": page("Home", *(other.origin + path for path in on_head))})
    rows = scrapy.site(site, DOWNLOAD_TIMEOUT=2).column("outcome", "status", "method", "redirects")
    for path in on_head:
        assert rows[other.origin + path] == ("ok", 200, "GET", [])
        assert other.methods_for(path).count("GET") == 1
    assert other.methods_for("/hangs") == other.methods_for("/503") == ["HEAD", "GET"]


def test_a_good_head_is_enough_unless_get_is_asked_for(scrapy, serve):
    site = serve({"/": page("Home", body="<img src=/a>"), "/a": FINE})
    assert scrapy.site(site).column("method", "size")["/a"] == ("HEAD", 1)
    assert scrapy.site(site, method="get")["/a"]["method"] == "GET"
    assert site.methods_for("/a") == ["HEAD", "GET"]


def test_head_requests_share_a_connection(scrapy, serve):
    site = serve({f"/{number}": reply(date=formatdate(usegmt=True)) for number in range(20)})
    scrapy.urls(site, read="status", CONCURRENT_REQUESTS=1, ROBOTSTXT_OBEY=0)
    assert (len(site.seen), len({seen.connection for seen in site.seen})) == (20, 1)


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize(
    "body", [b"\x89PNG", head(404, content_length="0", date=formatdate(0, usegmt=True))], ids="ab"
)
def test_a_body_after_head_never_reaches_another_row(scrapy, serve, body, dated):
    def with_late_body(seen):
        date = dated and formatdate(usegmt=True)
        yield head(content_type="image/png", content_length=len(body), date=date)
        time.sleep(0.02)
        yield body

    images = "".join(f"<img src=/{number}.png>" for number in range(20))
    site = serve({"/": page("Home", body=images), "/robots.txt": failing(404)})
    site.otherwise = with_late_body
    rows = scrapy.site(site, CONCURRENT_REQUESTS=1)
    assert [row["method"] for row in rows.values() if row["status"] == 200].count("HEAD") == 20


def test_bodies_that_are_not_pages_are_not_downloaded(scrapy, serve):
    def film(**headers):
        return endless(head(content_type="video/mp4", **headers), b"0" * 65536, pause=0.01)

    site = serve({"/": page("Home", "/film", "/packed", body="<video src=/no-head>")})
    site.routes.update(
        {"/film": film(content_length=10**10), "/packed": film(content_encoding="br")}
    )
    site.routes["/no-head"] = by_method(failing(405), film())
    rows = scrapy.site(site)
    assert set(rows.column("outcome").values()) == {"ok"} and len(rows) == 4
    assert rows["/film"]["size"] == 10**10
    assert site.bytes_sent < 20 * 1024**2
