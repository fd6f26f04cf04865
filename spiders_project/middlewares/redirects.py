"""Follows redirects hop by hop, each through every guard, and keeps the whole chain."""
from typing import Callable

from scrapy import Spider
from scrapy.crawler import Crawler

from ..engine.access import fetching_crawl_of
from ..items import Fault
from ..transports.messages import Answer, Fetch, Want
from ..web.http.verdict import next_hop

_FOR_ROBOTS_TXT = 10  # RFC 9309 asks for at least five, whatever the settings say


class RedirectMiddleware:
    def __init__(self, enabled: bool, most: int, plan_hop: Callable[[Fetch], bool]) -> None:
        self._enabled = enabled
        self._most = most
        self._plan_hop = plan_hop

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RedirectMiddleware":
        settings, plan_hop = crawler.settings, fetching_crawl_of(crawler).plan_hop
        return cls(
            settings.getbool("REDIRECT_ENABLED"), settings.getint("REDIRECT_MAX_TIMES"), plan_hop
        )

    def process_response(self, request: Fetch, response: Answer, spider: Spider) -> Fetch | Answer:
        for_robots = request.want is Want.ROBOTS
        hops = response.chain.exchanges
        target = next_hop(hops, _FOR_ROBOTS_TXT if for_robots else self._most)
        if target is None or (request.option("dont_redirect") and not request.visit):
            return response
        if isinstance(target, Fault):
            return Answer(request, response.exchange, target)
        spider.crawler.stats.inc_value("redirects/count")
        hop = request.follow_up(url=target, hops=hops)
        if request.method not in ("GET", "HEAD") and response.status not in (307, 308):
            hop = hop.follow_up(method="GET", body=b"", headers=None)
        is_enabled = self._enabled and not request.option("dont_redirect")
        is_allowed = self._plan_hop(hop)
        return hop if for_robots or (is_enabled and is_allowed) else Answer.unsent(hop, None)
