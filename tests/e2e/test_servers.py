"""Answers that are odd or broken, TLS and proxies."""
import gzip
import time
import zlib
from base64 import b64encode

from ..servers import HANG_UP, endless, free_port, head, html, in_turn, page, raw, reply, silent

BODY = html("Fine", body="<p>" + "text " * 200).encode()
TYPE = "Content-Type: text/html"
LENGTH = f"Content-Length: {len(BODY)}"
CHUNKED = head(200, TYPE, "Transfer-Encoding: chunked")
CHUNK = b"%x\r\n%s\r\n" % (len(BODY), BODY)


def bytewise(answer):
    def route(seen):
        for index in range(len(answer)):
            yield answer[index : index + 1]
            time.sleep(0.0002)

    return route


def test_answers_that_browsers_accept_are_read(scrapy, serve):
    packed = gzip.compress(BODY)
    site = serve(
        {
            "/trailer": raw(CHUNKED + CHUNK + b"0\r\nChecksum: 1\r\n\r\n"),
            "/chunk-extension": raw(CHUNKED + CHUNK.replace(b"\r", b";a=b\r", 1) + b"0\r\n\r\n"),
            "/chunk-padding": raw(CHUNKED + CHUNK.replace(b"\r", b"  \r", 1) + b"0\r\n\r\n"),
            "/chunks-with-bare-lf": raw(CHUNKED + CHUNK.replace(b"\r", b"") + b"0\n\n"),
            "/chunked-with-length": raw(
                head(200, TYPE, "Content-Length: 3", "Transfer-Encoding: Chunked"),
                CHUNK + b"0\r\n\r\n",
            ),
            "/surplus-after-chunks": raw(CHUNKED + CHUNK + b"0\r\n\r\n<!-- late -->"),
            "/bytewise": bytewise(CHUNKED + CHUNK + b"0\r\nChecksum: 1\r\n\r\n"),
            "/two-lengths": raw(head(200, TYPE, LENGTH, LENGTH) + BODY),
            "/surplus": raw(head(200, TYPE, LENGTH) + BODY + b"<!-- late -->"),
            "/long-header": raw(head(200, TYPE, LENGTH, "X: " + "y" * 70_000) + BODY),
            "/no-colon": raw(head(200, TYPE, "nonsense", LENGTH) + BODY),
            "/folded": raw(head(200, "Content-Type:", "\ttext/html", LENGTH) + BODY),
            "/identity": raw(head(200, TYPE, "Transfer-Encoding: identity", LENGTH) + BODY),
            "/odd-byte": raw(head(200, TYPE + "; note=\xe9\xff", LENGTH) + BODY),
            "/bare-lf": raw(b"HTTP/1.0 200\nContent-Type: text/html\n\n" + BODY, HANG_UP),
            "/early-hints": raw(head(100), head(103, "Link: </a>"), head(200, TYPE, LENGTH), BODY),
            "/gzip": reply(packed, content_encoding="GZIP"),
            "/gzip-twice": reply(gzip.compress(packed), content_encoding="gzip, gzip"),
            "/gzip-padded": reply(packed + b"\0\0\0", content_encoding="gzip"),
            "/gzip-bad-trailer": reply(packed[:-8] + bytes(8), content_encoding="gzip"),
            "/gzip-no-trailer": reply(packed[:-8], content_encoding="gzip"),
            "/gzip-long-length": raw(head(200, TYPE, LENGTH, "Content-Encoding: gzip") + packed),
            "/gzip-long-length-closed": raw(
                head(200, TYPE, LENGTH, "Content-Encoding: gzip") + packed, HANG_UP
            ),
            "/gzip-short-length": raw(
                head(200, TYPE, "Content-Length: 20", "Content-Encoding: gzip") + packed
            ),
            "/false-chunks": raw(CHUNKED.replace(b"1.1", b"1.0") + BODY, HANG_UP),
            "/no-location": reply(BODY, 302),
            "/choices": reply(BODY, 300),
            "/deflate": reply(zlib.compress(BODY), content_encoding="deflate"),
            "/bare-deflate": reply(zlib.compress(BODY)[2:-4], content_encoding="deflate"),
            "/no-coding": reply(BODY, content_encoding="utf-8"),
            "/odd-policy": reply(BODY, referrer_policy="sys.exit"),
        },
        name="under_score.test",
    )
    rows = scrapy.urls(site, read="all", RETRY_TIMES=0, DOWNLOAD_TIMEOUT=10)
    assert rows.column("title", "size") == dict.fromkeys(site.routes, ("Fine", len(BODY)))


def test_a_failed_body_keeps_its_status(scrapy, serve):
    packed = gzip.compress(BODY)
    cases = {
        "/short": (raw(head(200, TYPE, LENGTH), BODY[:600], HANG_UP), "truncated"),
        "/short-chunks": (raw(CHUNKED, CHUNK, HANG_UP), "truncated"),
        "/bad-chunk": (raw(CHUNKED + CHUNK + b"zz\r\n"), "protocol"),
        "/bad-first-chunk": (raw(CHUNKED + BODY + b"\r\n", HANG_UP), "protocol"),
        "/dripping": (endless(head(200, TYPE), b" ", pause=0.1), "timeout"),
        "/endless": (endless(head(200, TYPE), BODY * 50), "too-large"),
        "/damaged": (reply(packed[:10] + b"\xff" * 40, content_encoding="gzip"), "protocol"),
        "/short-gzip": (reply(packed[:-20], content_encoding="gzip"), "protocol"),
        "/brotli": (reply(BODY, content_encoding="br"), "protocol"),
    }
    site = serve({path: route for path, (route, _) in cases.items()})
    rows = scrapy.urls(
        site, read="all", RETRY_TIMES=0, DOWNLOAD_TIMEOUT=3, DOWNLOAD_MAXSIZE=10**6
    )
    expected = {path: (200, reason, None) for path, (_, reason) in cases.items()}
    assert rows.column("status", "reason", "title") == expected


def test_each_way_of_not_answering_has_its_reason(scrapy, serve):
    other = serve({"/silent": silent, "/closes": raw(HANG_UP), "/ssh": raw(b"SSH-2.0-x\r\n")})
    other.routes["/huge-head"] = endless(b"HTTP/1.1 200 OK\r\n", b"X: y\r\n" * 1000)
    expected = {
        "http://gone.test/": "dns",
        f"http://127.0.0.1:{free_port()}/": "refused",
        other.url + "silent": "timeout",
        other.url + "closes": "protocol",
        other.url + "ssh": "protocol",
    }
    rows = scrapy.site(serve({"/": page("Home", *expected)}), DOWNLOAD_TIMEOUT=1, RETRY_TIMES=0)
    for url, reason in expected.items():
        assert rows.column("outcome", "status", "reason")[url] == ("broken", None, reason)
    assert "headers are over" in scrapy.urls(other, "/huge-head")["/huge-head"]["detail"]


def test_a_passing_failure_is_retried(scrapy, serve):
    site = serve({"/": in_turn(reply(status=502), raw(head(200, LENGTH), HANG_UP), page("Home"))})
    assert scrapy.site(site)["/"]["title"] == "Home"


def test_a_connection_that_the_server_dropped_costs_no_try(scrapy, serve):
    used = set()

    def once_a_connection(seen):
        if seen.connection in used:
            return [HANG_UP]
        used.add(seen.connection)
        return page("Any", *range(10))(seen)

    site = serve()
    site.otherwise = once_a_connection
    assert list(scrapy.site(site, RETRY_TIMES=0).column("outcome").values()) == ["ok"] * 11


def test_certificates_are_verified(scrapy, serve, certify):
    impostor = serve({"/": page("Impostor")}, tls=certify("elsewhere.test"))
    site = serve({"/": page("Home", impostor.url, "/a")}, name="a.test", tls=certify("a.test"))
    site.routes["/a"] = page("A", body="<img src=/b>")
    assert scrapy.site(site, status=1)["/"]["reason"] == "tls"
    assert not site.seen
    assert scrapy.site(site, trust="ca.pem", allow_private=True).column("reason") == {
        "/": None,
        "/a": None,
        "/b": "http-status",
        impostor.url: "tls",
    }


def test_http_proxy_and_no_proxy(scrapy, serve):
    direct = serve({"/": page("Direct")}, name="direct.test")
    proxy = serve({"/": page("Proxied", "/a?", direct.url), "/a": page("A")})
    scrapy.environment.update(
        http_proxy=f"user:word@127.0.0.1:{proxy.port}", no_proxy="direct.test"
    )
    rows = scrapy.rows("site", url="only-the-proxy-knows.invalid", allow_private=True)
    assert sorted(map(str, rows.column("title").values())) == ["A", "None", "Proxied"]
    assert proxy.requests_for("http://only-the-proxy-knows.invalid/a?")
    assert (
        proxy.seen[0].headers["proxy-authorization"] == "Basic " + b64encode(b"user:word").decode()
    )
    assert [seen.headers.get("proxy-authorization") for seen in direct.seen] == [None]


def test_https_goes_through_a_tunnel(scrapy, serve, certify):
    site, proxy = serve(name="a.test", tls=certify("a.test")), serve()
    site.routes.update({"/": page("Home", "/a", body="<img src=/b>"), "/a": page("A")})
    scrapy.environment["https_proxy"] = f"http://user:word@127.0.0.1:{proxy.port}"
    rows = scrapy.site(site, trust="ca.pem", auth="me:secret")
    assert rows.column("status") == {"/": 200, "/a": 200, "/b": 404}
    assert {(seen.method, seen.target) for seen in proxy.seen} == {
        ("CONNECT", f"a.test:{site.port}")
    }
    assert not any("authorization" in seen.headers for seen in proxy.seen)
    assert not any("proxy-authorization" in seen.headers for seen in site.seen)
    assert scrapy.site(site, status=1)["/"]["reason"] == "tls"


def test_a_dead_proxy_is_named_and_gives_no_row(scrapy):
    scrapy.environment["http_proxy"] = f"http://127.0.0.1:{free_port()}"
    said = scrapy("crawl", "site", url="a.test", HOST_PATIENCE=1, status=1)
    assert "the proxy could not be reached" in said and "Stopped: 0 URLs" in said
