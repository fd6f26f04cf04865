"""Trouble that passes is never a verdict: outages, limiters and stalls."""
import json
import random
import time

import pytest

from ..rough_servers import Limiter, Outage, RoughServer, hang_up, stall, together
from ..running import TIMINGS, Rows, wait_until
from ..servers import HANG_UP, failing, head, html, in_turn, page, raw, reply, silent, tree_site

CUT_SHORT = raw(head(200, content_type="text/html", content_length=999), b"<title>", HANG_UP)
FAILURES = [hang_up, stall, CUT_SHORT, *map(failing, (429, 500, 502, 503, 504))]
RULES = reply("User-agent: *\nDisallow: /secret", content_type="text/plain")


@pytest.fixture
def rough():
    servers = []
    yield lambda *routes: servers.append(RoughServer(*routes)) or servers[-1]
    for server in servers:
        server.stop()


def record(scrapy):
    return json.loads((scrapy.folder / "crawl/crawl.json").read_text())


def stored(scrapy, site):
    return Rows(scrapy.folder / "crawl/pages.jsonl", site.origin)


def verdicts(rows):
    """A status check whose HEAD met the trouble is confirmed by GET."""
    return rows.without(*TIMINGS, "method")


@pytest.mark.parametrize("seed", range(3))
def test_random_trouble_gives_the_rows_of_a_calm_crawl(scrapy, rough, seed):
    site, chance = rough(tree_site(120)), random.Random(seed)
    site.routes.update({"/20": failing(503), "/45": hang_up, "/50": failing(500)})
    calm = scrapy.site(site)
    outages = [
        Outage(chance.choice(FAILURES), chance.randint(3, 110), chance.uniform(0.1, 1.5))
        for _ in range(3)
    ]
    site.trouble = together(*outages, Limiter(chance.choice([40, 80, 1000])))
    assert verdicts(scrapy.site(site, DOWNLOAD_TIMEOUT=1)) == verdicts(calm)
    assert all(outage.began for outage in outages)


def test_a_restart_costs_no_row(scrapy, rough):
    site = rough(tree_site(100, pause=0.02))
    process = scrapy.start("crawl", "site", url=site.url, out="crawl")
    wait_until(lambda: len(site.seen) > 30)
    site.restart(1.5)
    assert "Finished: 108 URLs" in scrapy.finish(process)
    assert [url for url, row in stored(scrapy, site).items() if row["reason"]] == ["/gone"]


def test_a_limiter_is_kept_to(scrapy, rough):
    site = rough(tree_site(200))
    site.trouble = limiter = Limiter(50)
    rows = scrapy.site(site)
    assert len(rows) == 208 and set(rows.column("final_status").values()) == {200, 404}
    assert 0 < limiter.refused <= len(site.seen) / 5


def test_an_unreadable_retry_after_pauses_for_five_seconds(scrapy, serve):
    site = serve({"/": in_turn(failing(429, retry_after="soon"), page("Home"))})
    assert scrapy.site(site)["/"]["title"] == "Home"
    first, second = site.requests_for("/")
    assert second.at - first.at > 4.9


@pytest.mark.parametrize("failure", [hang_up, failing(503, retry_after="3600")])
def test_a_host_that_stays_away_stops_the_crawl_until_it_is_resumed(scrapy, rough, failure):
    site = rough(tree_site(60))
    site.trouble = Outage(failure, after=25)
    values = dict(url=site.url, out="crawl", resume=True, HOST_PATIENCE=1)
    for _ in range(2):  # the second time it is away from the start
        assert "To carry on" in scrapy("crawl", "site", status=1, **values)
        assert not record(scrapy)["finished"]
        assert set(stored(scrapy, site).column("final_status").values()) <= {200, 404}
    site.trouble = together()
    assert verdicts(scrapy.site(site, **values)) == verdicts(scrapy.site(site))


def test_the_progress_line_says_what_is_waited_for(scrapy, rough):
    site = rough(tree_site(20))
    site.trouble = Outage(failing(502), after=10, seconds=3)
    scrapy.environment["COLUMNS"] = "120"
    assert f"127.0.0.1:{site.port} (502)" in scrapy.on_terminal("crawl", "site", url=site.url)


def test_many_urls_that_always_fail_get_their_rows_soon(scrapy, serve):
    site = serve({"/": page("Home", *range(60))})
    site.routes.update({f"/{n}": [failing(503), hang_up, page(n)][n % 3] for n in range(60)})
    rows = scrapy.site(site)
    assert all((rows[f"/{n}"]["outcome"] == "ok") == (n % 3 == 2) for n in range(60))
    assert site.seen[-1].at - site.seen[0].at < 30


def test_a_body_that_keeps_coming_is_not_timed_out(scrapy, serve):
    def slowly(seen):
        yield head(200, content_type="text/html", connection="close") + html("Slow").encode()
        for _ in range(30):
            time.sleep(0.1)
            yield b"word " * 1000
        yield HANG_UP

    row = scrapy.site(serve({"/": slowly}), DOWNLOAD_TIMEOUT=1)["/"]
    assert row["outcome"] == "ok" and row["size"] > 150_000


@pytest.mark.parametrize("failure", [failing(429), hang_up, stall, CUT_SHORT])
def test_one_failure_costs_neither_the_rules_nor_the_sitemap(scrapy, serve, failure):
    site = serve({"/": page("Home", "/secret"), "/orphan": page("Orphan")})
    site.routes["/robots.txt"] = in_turn(failure, failure, RULES)
    site.routes["/sitemap.xml"] = in_turn(failure, reply(f"{site.url}orphan"))
    rows = scrapy.site(site, sitemap="auto", DOWNLOAD_TIMEOUT=1, NEW_HOST_PATIENCE=10)
    assert rows.column("reason") == {"/": None, "/secret": "robots", "/orphan": None}
    assert [seen.target for seen in site.seen[:3]] == ["/robots.txt"] * 3


@pytest.mark.parametrize("path", ["/robots.txt", "/sitemap.xml"])
def test_a_resume_waits_for_the_rules_and_the_sitemap(scrapy, serve, path):
    site = serve({**tree_site(40, pause=0.02), "/robots.txt": RULES, "/orphan": page("Orphan")})
    site.routes.update({"/sitemap.xml": reply(f"{site.url}orphan"), "/40": page(40, "/secret")})
    values = dict(url=site.url, out="crawl", resume=True, sitemap="auto", HOST_PATIENCE=1)
    scrapy("crawl", "site", CLOSESPIDER_ITEMCOUNT=5, **values)
    well, site.routes[path] = site.routes[path], failing(503)
    scrapy("crawl", "site", status=1, **values)
    assert not record(scrapy)["finished"]
    site.routes[path] = in_turn(hang_up, well)
    rows = scrapy.site(site, **{**values, "HOST_PATIENCE": 30})
    assert {url for url in rows if rows[url]["reason"]} == {"/gone", "/secret"}
    assert rows["/orphan"]["in_sitemap"] and not site.requests_for("/secret")


def test_outside_hosts_in_trouble_stop_nothing(scrapy, serve, rough):
    mute, closed, dying, blinking = serve(), serve(), rough(), rough()
    mute.otherwise, closed.otherwise = silent, failing(429, retry_after="3600")
    dying.otherwise = blinking.otherwise = page("Fine")
    dying.trouble, blinking.trouble = Outage(hang_up, 5), Outage(failing(503), 5, seconds=1)
    counts = {mute: 300, closed: 20, dying: 20, blinking: 20}
    links = {host: [f"{host.url}{n}" for n in range(count)] for host, count in counts.items()}
    site = serve({"/": page("Home", *sum(links.values(), []))})
    rows = scrapy.site(site, DOWNLOAD_TIMEOUT=1, HOST_PATIENCE=3)
    outcomes = {host: {rows[url]["outcome"] for url in links[host]} for host in links}
    assert outcomes[mute] == {"broken"} and len(mute.seen) < 20
    assert sum("not requested" in rows[url]["detail"] for url in links[mute]) > 280
    assert outcomes[closed] == {"blocked"} and len(closed.seen) < 10
    assert outcomes[blinking] == {"ok"}
    assert "ok" in outcomes[dying] and "broken" not in outcomes[dying]


def test_a_failed_head_says_nothing_of_the_host(scrapy, serve):
    other = serve()
    other.otherwise = lambda seen: (hang_up if seen.method == "HEAD" else page("Fine"))(seen)
    site = serve({"/": page("Home", *(f"{other.url}{n}" for n in range(30)))})
    assert set(scrapy.site(site).column("outcome").values()) == {"ok"}


def test_a_list_outlasts_an_outage(scrapy, rough):
    site = rough({f"/{n}": page(n) for n in range(50)})
    site.trouble = Outage(hang_up, after=20, seconds=1.5)
    assert scrapy.urls(site).column("title") == {f"/{n}": str(n) for n in range(50)}


def test_a_failed_first_run_is_not_stored_as_finished(scrapy, rough):
    site = rough({"/": page("Home", "/a"), "/a": page("A")})
    site.trouble = Outage(hang_up, after=0)
    values = dict(url=site.url, out="crawl", resume=True)
    scrapy("crawl", "site", status=1, **values)
    assert not record(scrapy)["finished"]
    site.trouble = together()
    assert scrapy.site(site, **values).column("title") == {"/": "Home", "/a": "A"}


def test_a_cache_that_ignores_queries_does_not_hide_a_short_outage(scrapy, rough):
    site = rough({"/": page("Home", *range(30)), **{f"/{n}": page(n) for n in range(30)}})
    outage = Outage(failing(502), after=0, seconds=4)
    site.trouble = lambda seen: outage(seen) if seen.target[1:].isdigit() else None
    assert set(scrapy.site(site, NEW_HOST_PATIENCE=10).column("outcome").values()) == {"ok"}


def test_a_restart_of_the_proxy_costs_no_row(scrapy, rough):
    proxy = rough(tree_site(100, pause=0.02))
    scrapy.environment["http_proxy"] = proxy.origin
    process = scrapy.start("crawl", "site", url="http://a.test/", out="crawl")
    wait_until(lambda: len(proxy.seen) > 30)
    proxy.restart(1.5)
    assert "Finished: 108 URLs" in scrapy.finish(process)
    assert record(scrapy)["counts"]["broken"] == 1


def test_an_outage_behind_a_cached_home_page_is_waited_out(scrapy, rough):
    site = rough({"/": page("Home", *range(30)), **{f"/{n}": page(n) for n in range(30)}})
    outage = Outage(failing(502), after=0, seconds=6)
    site.trouble = lambda seen: None if seen.target in ("/", "/robots.txt") else outage(seen)
    rows = scrapy.site(site, NEW_HOST_PATIENCE=1)
    assert [row["outcome"] for row in rows.values()] == ["ok"] * 31


def test_a_probe_past_the_cache_obeys_robots_txt(scrapy, serve):
    site = serve({"/": page("Home", *range(4)), **{f"/{n}": failing(502) for n in range(4)}})
    site.routes["/robots.txt"] = reply("User-agent: *\nDisallow: /*?", content_type="text/plain")
    assert [row["outcome"] for row in scrapy.site(site).values()].count("broken") == 4
    assert not any("?" in seen.target for seen in site.seen)
