"""Scrapy's engine, fitted to a crawl. It works in any Crawler, and so in CrawlerProcess too."""
import asyncio
from functools import partial
from typing import Any, Callable, Iterable

from scrapy import Request, Spider, signals
from scrapy.core.engine import ExecutionEngine, logger
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.utils.defer import deferred_to_future
from scrapy.utils.log import logformatter_adapter
from twisted.internet.defer import Deferred

from ..crawl.run import Crawl, Stopped
from ..errors import UserError
from ..items import Row
from ..transports.messages import Answer, Fetch
from .scraper import RowScraper
from .signals import LeanSignals


def use_reactors_loop() -> None:
    """Scrapy makes a new event loop for each crawler, and runs only the first."""
    from twisted.internet import reactor

    if not (loop := getattr(reactor, "_asyncioEventloop", None)):
        raise UserError("The setting TWISTED_REACTOR must name the asyncio reactor.")
    asyncio.set_event_loop(loop)


def fit_engine(crawler: Crawler, crawl: Crawl) -> None:
    crawler._create_engine = lambda: _Engine(crawler, crawl)


class _Engine(ExecutionEngine):
    scraper: Any

    def __init__(self, crawler: Crawler, crawl: Crawl) -> None:
        crawl.engine = self
        self._crawl = crawl
        super().__init__(crawler, lambda _: crawler.stop())
        self.signals = LeanSignals(crawler.signals)
        self.scraper = RowScraper(self.scraper, crawl, self.signals)
        crawler.signals.connect(self._start_crawl, signals.engine_started)
        crawler.signals.connect(self._stay_open, signals.spider_idle)

    def wake(self) -> None:
        if self.slot:
            self.slot.nextcall.schedule()

    def stop_run(self) -> None:
        asyncio.get_event_loop().call_soon(self._close_as_failed)

    async def fetch(self, request: Fetch) -> Answer:
        if self._crawl.is_stopping:
            raise Stopped
        download = deferred_to_future(self.download(request))
        download.add_done_callback(asyncio.Future.exception)  # in case nobody waits by then
        try:
            answer: Answer = await asyncio.shield(download)
        except IgnoreRequest:
            raise Stopped from None
        return answer

    def abandon(self, request: Fetch) -> None:
        if task := self.downloader.active.get(request):
            task.cancel()

    async def deliver(self, rows: Iterable[Row]) -> None:
        await self.scraper.deliver(rows)

    def crawl(self, request: Request, spider: Spider | None = None) -> None:
        super().crawl(Fetch.of(request))

    def download(self, request: Request, spider: Spider | None = None) -> Any:
        # Scrapy passes `spider` itself, and then warns of it.
        return super().download(Fetch.of(request))

    def close_spider(self, spider: Spider, reason: str = "cancelled") -> "Deferred[Any]":
        """Requests under way are abandoned, so that a silent server cannot hold up a stop."""
        if self.slot is not None and self.slot.closing is None:
            self.scraper.is_finished = reason == "finished"
            self._crawl.stop()
            if self.downloader.active:
                self.downloader.close()
        closed: Deferred[Any] = super().close_spider(spider, reason)
        return closed

    def _next_request_from_scheduler(self) -> "asyncio.Task[None] | None":
        """One task takes a request all the way, which costs less than Scrapy's Deferreds."""
        request: Fetch | None = self.slot.scheduler.next_request()
        if request is None:
            return None
        self.slot.add_request(request)
        task: asyncio.Task[None] = self.downloader.start(request, self._serve(request))
        task.add_done_callback(partial(self._finish, request))
        return task

    async def _serve(self, request: Fetch) -> None:
        outcome = await self.downloader.outcome_of(request)
        self.downloader.release(request)
        if outcome is None or self._crawl.is_stopping:
            return
        if isinstance(outcome, Fetch):
            self.crawl(outcome)
            return
        if line := self.logformatter.crawled(request, outcome, self.spider):
            logger.log(*logformatter_adapter(line), extra={"spider": self.spider})
        self.signals.send_catch_log(
            signals.response_received, response=outcome, request=request, spider=self.spider
        )
        self.wake()
        await self.scraper.scrape(outcome)

    def _finish(self, request: Fetch, task: "asyncio.Task[None]") -> None:
        self.downloader.release(request)  # if it was abandoned
        if not task.cancelled() and (error := task.exception()):
            self._crawl.fail(error)
        self.slot.remove_request(request)
        self.wake()

    def _start_crawl(self) -> None:
        self.slot.nextcall.cancel()
        self.slot.nextcall = _CallSoonOnce(self._next_request)
        self.slot.heartbeat.f = self.slot.nextcall.schedule
        self._crawl.start()
        self.wake()

    def _stay_open(self) -> None:
        if self._crawl.has_work or self.scraper.is_delivering:
            raise DontCloseSpider

    def _close_as_failed(self) -> None:
        if self.slot:
            self.close_spider(self.spider, "failed")


class _CallSoonOnce:
    """Scrapy's own goes through Twisted's timers, which cost more than the call."""

    def __init__(self, function: Callable[[], None]) -> None:
        self._function = function
        self._loop = asyncio.get_event_loop()
        self._is_due = self._is_cancelled = False

    def schedule(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._loop.call_soon(self._call)

    def cancel(self) -> None:
        self._is_cancelled = True

    def _call(self) -> None:
        self._is_due = False
        if not self._is_cancelled:
            self._function()
