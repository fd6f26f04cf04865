"""Runs the downloader middlewares and the client as one asyncio task a request.

The scheduler has already applied the limits on concurrency that Scrapy's downloader would.
"""
import asyncio
import logging
from inspect import isawaitable
from typing import Any

from scrapy import signals
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.defer import deferred_to_future
from twisted.internet.defer import Deferred

from ..errors import UserError
from ..items import Fault
from ..spiders.fetching import FetchingSpider
from ..transports.http.client import Client
from ..transports.messages import Answer, Fetch

logger = logging.getLogger(__name__)


class TaskDownloader:
    def __init__(self, crawler: Crawler) -> None:
        spider: FetchingSpider = crawler.spider
        self.active: dict[Fetch, asyncio.Task[Fetch | Answer]] = {}
        self.middleware = DownloaderMiddlewareManager.from_crawler(crawler)
        self._hosts = spider.hosts
        self._client = Client(
            crawler.settings,
            spider.may_be_private,
            spider.is_settled,
            spider.arguments.trust,
            keep_wire=spider.arguments.archive,
        )
        crawler.signals.connect(self._close_client, signals.engine_stopped)

    def fetch(self, request: Fetch, spider: FetchingSpider) -> "Deferred[Fetch | Answer]":
        result: Deferred[Fetch | Answer] = Deferred()

        def deliver(task: "asyncio.Task[Fetch | Answer]") -> None:
            del self.active[request]
            self._hosts.release(request)
            if task.cancelled():
                result.errback(IgnoreRequest())
            else:
                result.callback(task.result())

        self.active[request] = asyncio.get_event_loop().create_task(self._fetch(request, spider))
        self.active[request].add_done_callback(deliver)
        return result

    def needs_backout(self) -> bool:
        return False

    def close(self) -> None:
        """Abandons the requests under way. They have no row, so a resumed crawl sends them anew."""
        for task in self.active.values():
            task.cancel()

    async def _fetch(self, request: Fetch, spider: FetchingSpider) -> Fetch | Answer:
        try:
            result: Any = None
            for hook in self.middleware.methods["process_request"]:
                result = hook(request=request, spider=spider)
                if result is not None and (result := await _outcome(result)) is not None:
                    break
            else:
                result = Answer(request, await self._client.exchange(request))
            for hook in self.middleware.methods["process_response"]:
                if isinstance(result, Fetch):
                    break
                result = hook(request=request, response=result, spider=spider)
                if not isinstance(result, Answer):
                    result = await _outcome(result)
            assert isinstance(result, (Fetch, Answer))
            return result
        except Exception as error:
            if isinstance(error, UserError):
                spider.fail(error)
            else:
                logger.exception("Could not fetch %s", request)
            return Answer.unsent(request, Fault("protocol", f"The fetch failed ({error!r})."))

    def _close_client(self) -> "Deferred[None]":
        return Deferred.fromFuture(asyncio.ensure_future(self._client.close()))


async def _outcome(result: Any) -> Any:
    if isinstance(result, Deferred):
        return await deferred_to_future(result)
    return await result if isawaitable(result) else result
