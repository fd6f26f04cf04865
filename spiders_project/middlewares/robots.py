"""Declines what robots.txt forbids, and passes its Crawl-delay on."""
import asyncio
from typing import Awaitable

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..crawl.hosts.queues import Hosts
from ..crawl.robots_files import RobotsFile, RobotsFiles
from ..engine.access import fetching_crawl_of
from ..items import Fault
from ..transports.messages import Answer, Fetch, Want
from ..visits import Kind
from ..web.urls import target_of

_FORBIDDEN = Fault("robots", "robots.txt forbids it. -s ROBOTSTXT_OBEY=0 overrides that.")
_CHECKS = (Want.STATUS, Want.STYLESHEET)


class RobotsMiddleware:
    def __init__(self, files: RobotsFiles, hosts: Hosts) -> None:
        self._files = files
        self._hosts = hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RobotsMiddleware":
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        crawl = fetching_crawl_of(crawler)
        return cls(crawl.robots_files, crawl.hosts)

    def process_request(
        self, request: Fetch, spider: Spider
    ) -> Answer | Awaitable[Answer | None] | None:
        if request.want is Want.ROBOTS or (request.outside and request.want in _CHECKS):
            return None
        if request.option("dont_obey_robotstxt"):
            return None
        assert request.origin is not None
        file = self._files.get(request.origin)
        if file.done():
            return self._judge(request, file.result(), spider)
        return self._judge_when_read(request, file, spider)

    async def _judge_when_read(
        self, request: Fetch, file: Awaitable[RobotsFile], spider: Spider
    ) -> Answer | None:
        return self._judge(request, await asyncio.shield(file), spider)

    def _judge(self, request: Fetch, file: RobotsFile, spider: Spider) -> Answer | None:
        if isinstance(file, Fault) or not file.allows(target_of(request.url)):
            if request.outside and request.kind is Kind.ANCHORS:
                request.want = Want.STATUS  # its anchors stay unknown, but the link is checked
                return None
            spider.crawler.stats.inc_value("robotstxt/forbidden")
            return Answer.unsent(request, file if isinstance(file, Fault) else _FORBIDDEN)
        if file.delay:
            self._hosts.of(request).crawl_delay = file.delay
        return None
