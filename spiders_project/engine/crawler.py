"""Scrapy's crawler, less two delays: before each callback, and when it is told to stop."""
import asyncio
from typing import Any

from scrapy import Request, Spider
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from ..spiders.base import RowSpider


class PromptCrawler(Crawler):
    def _create_engine(self) -> ExecutionEngine:
        if not isinstance(self.spider, RowSpider):
            return super()._create_engine()
        engine = _Engine(self, lambda _: self.stop())
        if not engine.scraper.spidermw.middlewares:
            engine.scraper = _Scraper(self)
        return engine


class _Engine(ExecutionEngine):
    def download(self, request: Request, spider: Spider | None = None) -> Any:
        return super().download(request)  # Scrapy passes `spider` itself, and then warns of it

    def close_spider(self, spider: RowSpider, reason: str = "cancelled") -> "Deferred[Any]":
        if self.slot is not None and self.slot.closing is None:
            spider.stop_work()
            if self.downloader.active:
                self.downloader.close()
        closed: Deferred[Any] = super().close_spider(spider, reason)
        return closed


class _Scraper(Scraper):
    """Scrapy's own waits 0.1 s before each callback, which adds up with every level of a site."""

    def _scrape(self, result: Response | Failure, request: Request, spider: Spider) -> Any:
        if isinstance(result, Failure):
            return super()._scrape(result, request, spider)
        return Deferred.fromFuture(asyncio.ensure_future(self._call(result, request, spider)))

    async def _call(self, response: Response, request: Request, spider: Spider) -> None:
        try:
            await request.callback(response)
        except Exception:
            self.handle_spider_error(Failure(), request, response, spider)
