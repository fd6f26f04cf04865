"""Follows redirects hop by hop, each through every guard, and keeps the whole chain."""
from scrapy.crawler import Crawler

from ..items import Fault
from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch, Want
from ..web.http.verdict import next_hop

_FOR_ROBOTS_TXT = 10  # RFC 9309 asks for at least five, whatever the settings say


class RedirectMiddleware:
    def __init__(self, enabled: bool, most: int) -> None:
        self._enabled = enabled
        self._most = most

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RedirectMiddleware":
        settings = crawler.settings
        return cls(settings.getbool("REDIRECT_ENABLED"), settings.getint("REDIRECT_MAX_TIMES"))

    def process_response(
        self, request: Fetch, response: Answer, spider: FetchingSpider
    ) -> Fetch | Answer:
        for_robots = request.want is Want.ROBOTS
        hops = response.chain.exchanges
        target = next_hop(hops, _FOR_ROBOTS_TXT if for_robots else self._most)
        if target is None:
            return response
        if isinstance(target, Fault):
            return Answer(request, response.exchange, target)
        spider.count("redirects/count")
        hop = request.follow_up(url=target, hops=hops, outside=spider.is_outside(target))
        if for_robots:
            return hop
        return (self._enabled and spider.plan_hop(hop)) or Answer.unsent(hop, None)
