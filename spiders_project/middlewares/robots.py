"""Declines what robots.txt forbids, and passes its Crawl-delay on."""
from typing import Awaitable

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..crawl.robots_files import RobotsFile
from ..items import Fault
from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch, Want
from ..web.urls import target_of

_FORBIDDEN = Fault("robots", "robots.txt forbids it. -s ROBOTSTXT_OBEY=0 overrides that.")


class RobotsMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RobotsMiddleware":
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls()

    def process_request(
        self, request: Fetch, spider: FetchingSpider
    ) -> Answer | Awaitable[Answer | None] | None:
        if request.want is Want.ROBOTS or (request.outside and request.want is Want.STATUS):
            return None
        assert request.origin is not None
        file = spider.robots_files.get(request.origin)
        if file.done():
            return self._judge(request, file.result(), spider)
        return self._judge_when_read(request, file, spider)

    async def _judge_when_read(
        self, request: Fetch, file: Awaitable[RobotsFile], spider: FetchingSpider
    ) -> Answer | None:
        return self._judge(request, await file, spider)

    def _judge(self, request: Fetch, file: RobotsFile, spider: FetchingSpider) -> Answer | None:
        if isinstance(file, Fault) or not file.allows(target_of(request.url)):
            spider.count("robotstxt/forbidden")
            return Answer.unsent(request, file if isinstance(file, Fault) else _FORBIDDEN)
        if file.delay:
            spider.hosts.get(request.url, request.outside).crawl_delay = file.delay
        return None
