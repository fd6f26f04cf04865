"""What a crawl refuses by default."""
import gzip
import resource
from base64 import b64encode

import pytest

from spiders_project.transports.http.addresses import is_public

from ..servers import head, html, moved, page, raw, reply


def test_no_local_file_is_read(scrapy, serve):
    secret = scrapy.folder / "secret.html"
    secret.write_text(html("Secret"))
    refresh = f'<meta http-equiv=refresh content="0;url={secret.as_uri()}">'
    site = serve({"/": page("Home", secret.as_uri(), "/hop", top=refresh)})
    site.routes["/hop"] = moved(secret.as_uri())
    assert scrapy.site(site).column("reason") == {"/": None, "/hop": "bad-redirect"}
    assert "Secret" not in scrapy("fetch", secret.as_uri(), "--nolog")


def test_private_addresses_need_consent_at_every_hop(scrapy, serve):
    inner, named = serve({"/": page("Inner")}, address="127.0.0.2"), serve(name="intranet.test")
    spellings = [f"http://{host}:{inner.port}/{host}" for host in ("0x7f.0.0.2", "2130706434")]
    mapped = f"http://[::ffff:127.0.0.2]:{inner.port}/"
    site = serve({"/": page("Home", inner.url, named.url, "/hop", mapped, *spellings)})
    site.routes.update(
        {"/hop": moved(inner.url + "hop"), "/robots.txt": moved(inner.url + "rules")}
    )
    reasons = scrapy.site(site).column("reason")
    assert reasons.pop("/") is None
    assert list(reasons.values()) == ["private-address"] * 6
    assert not inner.seen and not named.seen
    site.routes["/"] = page("Home", inner.url)
    assert scrapy.site(site, allow_private=True)[inner.url]["status"] == 200


def test_a_list_of_urls_is_no_consent(scrapy, serve):
    site = serve({"/": page("Home")})
    assert scrapy.urls(site, allow_private=False)["/"]["reason"] == "private-address"
    assert not site.seen


def test_a_proxy_is_no_way_round_the_guard(scrapy, serve):
    proxy = serve({"/": page("Home", "http://127.0.0.2/", "http://intranet.test/")})
    scrapy.environment["http_proxy"] = proxy.origin
    rows = scrapy.rows("site", url="shop.test")
    assert sorted(rows.column("outcome").values()) == ["ok", "skipped", "skipped"]
    assert {seen.headers["host"] for seen in proxy.seen} == {"shop.test"}


@pytest.mark.parametrize(
    "address",
    "0.0.0.0 10.1.2.3 100.64.0.1 169.254.1.1 172.16.0.1 192.168.0.1 224.0.0.1 :: ::1 fe80::1%eth0"
    " fd00::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize("in_url", [False, True])
def test_credentials_reach_the_start_origin_and_nothing_else(scrapy, serve, in_url):
    other = serve({"/": page("Other")})
    site = serve({"/": page("Home", "/out", other.url), "/out": moved(other.url)})
    given = {"url": site.url, "auth": "me:s3cret"}
    if in_url:
        given = {"url": site.url.replace("//", "//me:s3cret@")}
    headers = {"DEFAULT_REQUEST_HEADERS": '{"X-Token": "t0ken"}'}
    log = scrapy("crawl", "site", "-L", "DEBUG", out="crawl", archive=True, **given, **headers)
    encoded = b64encode(b"me:s3cret").decode()
    assert {seen.headers["authorization"] for seen in site.seen} == {f"Basic {encoded}"}
    assert site.seen[0].headers["x-token"] == "t0ken"
    assert other.seen and not any({"authorization", "x-token"} & {*s.headers} for s in other.seen)
    for path in (scrapy.folder / "crawl").iterdir():
        log += (gzip.open if path.suffix == ".gz" else open)(path, "rb").read().decode()
    assert "s3cret" not in log and encoded not in log


def test_pages_past_the_limits_are_rows_under_a_memory_cap(scrapy, serve):
    bomb = gzip.compress(b"<html>") + gzip.compress(bytes(64 * 1024**2)) * 32
    cases = {
        "/bomb": (reply(bomb, content_encoding="gzip"), "too-large"),
        "/double-bomb": (reply(gzip.compress(bomb), content_encoding="gzip, gzip"), "too-large"),
        "/announced": (raw(head(content_length=10**10), html("Huge").encode()), "too-large"),
        "/nested": (reply("<ul><li>" * 50_000), "too-nested"),
        "/many-tags": (reply("<p>" * 10_000_000), "too-large"),
        "/unclosed": (page("Fine", body="<font>" * 3000 + "<a href=/after>"), None),
        "/after": (page("Fine"), None),
    }
    site = serve({path: route for path, (route, _) in cases.items()})
    site.routes["/"] = page("Home", *list(cases)[:-1])
    scrapy.limits[resource.RLIMIT_AS] = 1024**3
    expected = {path: (200, reason) for path, (_, reason) in cases.items()}
    assert scrapy.site(site).column("status", "reason") == {"/": (200, None), **expected}


def test_a_page_that_would_hang_the_parser_costs_only_its_own_row(scrapy, serve):
    slow = "<div>" * 9000 + "<li>" * 1_500_000
    site = serve({"/": page("Home", "/slow", "/fine"), "/slow": reply(slow), "/fine": page("Fine")})
    assert scrapy.site(site).column("reason") == {"/": None, "/slow": "too-nested", "/fine": None}


def test_traps_end_in_a_row(scrapy, serve):
    site = serve({"/": page("Home", "a/b/", "/long" + "g" * 8000)})
    site.otherwise = page("Again", "a/b/")
    traps = {path[:20] for path, row in scrapy.site(site).items() if row["reason"] == "trap"}
    assert traps == {"/a/b/a/b/a/b/a/b/", "/long" + "g" * 15}
