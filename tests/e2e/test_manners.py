"""robots.txt, delays and concurrency."""
from ..running import wait_until
from ..servers import delayed, failing, in_turn, moved, page, reply, silent


def rules(text):
    return reply(text, content_type="text/plain")


def span(requests):
    return requests[-1].at - requests[0].at


def test_robots_txt_governs_every_hop_but_not_the_check_of_an_outside_link(scrapy, serve):
    other = serve({"/robots.txt": rules("User-agent: *\nDisallow: /"), "/": page("Other")})
    site = serve({"/": page("Home", "/secret", "/hop", other.url), "/hop": moved("/secret/too")})
    site.routes.update(
        {"/robots.txt": moved("/rules"), "/rules": rules("User-agent: *\nDisallow: /se")}
    )
    rows = scrapy.site(site).column("outcome", "reason")
    assert rows["/secret"] == rows["/hop"] == ("skipped", "robots")
    assert rows[other.url] == ("ok", None)
    assert not any(seen.target.startswith("/secret") for seen in site.seen)
    assert scrapy.site(site, REDIRECT_ENABLED=0)["/secret"]["reason"] == "robots"
    assert scrapy.site(site, ROBOTSTXT_OBEY=0)["/secret"]["status"] == 404


def test_a_5xx_for_robots_txt_skips_the_site(scrapy, serve):
    site = serve({"/robots.txt": failing(500), "/": page("Home")})
    assert scrapy.site(site, status=1)["/"]["reason"] == "robots"
    assert not site.requests_for("/")


def test_the_body_of_a_404_is_no_rules(scrapy, serve):
    site = serve({"/robots.txt": reply("User-agent: *\nDisallow: /", 404), "/": page("Home")})
    assert scrapy.site(site)["/"]["title"] == "Home"


def test_crawl_delay_and_download_delay_space_requests_out(scrapy, serve):
    asking = serve({"/robots.txt": rules("User-agent: sitecensus\nCrawl-delay: 0.2")})
    plain = serve()
    asking.routes["/"] = plain.routes["/"] = page("Home", *range(5))
    scrapy.site(asking)
    scrapy.site(plain, DOWNLOAD_DELAY=0.2, RANDOMIZE_DOWNLOAD_DELAY=0)
    assert span(asking.seen[1:]) > 0.85 and span(plain.seen[1:]) > 0.85


def test_retry_after_is_waited_for_up_to_a_cap(scrapy, serve):
    site = serve({"/": in_turn(failing(429, retry_after="1"), page("Home", "/closed"))})
    site.routes["/closed"] = failing(503, retry_after="86400")
    assert scrapy.site(site).column("status") == {"/": 200, "/closed": 503}
    assert span(site.requests_for("/")) > 0.95
    assert len(site.requests_for("/closed")) == 1


def test_concurrency_is_low_for_outside_hosts(scrapy, serve):
    site, other = serve(), serve()
    site.otherwise = other.otherwise = delayed(0.2, page("Any"))
    site.routes["/"] = page("Home", *range(24), *(f"{other.url}{number}" for number in range(8)))
    scrapy.site(site)
    assert (site.most_at_once, other.most_at_once) == (8, 2)


def test_a_host_that_only_times_out_is_not_retried_for_long(scrapy, serve):
    dead = serve({f"/{number}": silent for number in range(10)})
    rows = scrapy.urls(dead, DOWNLOAD_TIMEOUT=0.3, ROBOTSTXT_OBEY=0)
    assert set(rows.column("reason").values()) == {"timeout"} and len(dead.seen) <= 16


def test_a_dead_host_holds_up_no_other(scrapy, serve):
    dead, site = serve(), serve()
    dead.otherwise = silent
    for number in range(20):
        links = [f"{dead.url}{number}-{each}" for each in range(10)]
        site.routes[f"/{number}.html"] = page(number, *links, f"/{number + 1}.html")
    scrapy.start("crawl", "site", url=site.url + "0.html", CONCURRENT_REQUESTS=4)
    wait_until(lambda: site.requests_for("/20.html"), seconds=25)  # before the first timeout
    assert len(dead.seen) <= 2
