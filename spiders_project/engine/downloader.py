"""Runs the downloader middlewares and the transport as one asyncio task a request.

The scheduler has already applied the limits on concurrency that Scrapy's downloader would.
"""
import asyncio
from inspect import isawaitable
from typing import Any, Coroutine

from scrapy import Request, Spider, signals
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.utils.defer import deferred_to_future
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from ..crawl.run import Stopped
from ..items import Exchange, Fault
from ..transports.messages import Answer, Fetch
from ..web.http.media import content_length
from .access import fetching_crawl_of
from .failures import error_for
from .signals import LeanSignals

_SIGNALS = (
    signals.request_reached_downloader,
    signals.headers_received,
    signals.bytes_received,
    signals.response_downloaded,
    signals.request_left_downloader,
)


class TaskDownloader:
    def __init__(self, crawler: Crawler) -> None:
        self.active: dict[Fetch, asyncio.Task[Any]] = {}
        self.middleware = DownloaderMiddlewareManager.from_crawler(crawler)
        self._crawl = fetching_crawl_of(crawler)
        self._spider: Spider = crawler.spider
        self._signals = LeanSignals(crawler.signals)
        self._count = crawler.stats.inc_value
        self._loop = asyncio.get_event_loop()
        methods = self.middleware.methods
        self._request_hooks = list(methods["process_request"])
        self._exception_hooks = list(methods["process_exception"])
        # Ours always return an Answer or a Fetch, and so need no looking over.
        self._response_hooks = [
            (hook, hook.__module__.startswith("spiders_project.middlewares."))
            for hook in methods["process_response"]
        ]

    def fetch(self, request: Request, spider: Spider) -> "Deferred[Fetch | Answer]":
        """Scrapy's interface, for a request that does not come from the scheduler."""
        result: Deferred[Fetch | Answer] = Deferred()
        fetch = Fetch.of(request)

        def deliver(task: "asyncio.Task[Fetch | Answer | None]") -> None:
            self.release(fetch)
            if task.cancelled() or (outcome := task.result()) is None:
                result.errback(IgnoreRequest())
            else:
                result.callback(outcome)

        self.start(fetch, self.outcome_of(fetch)).add_done_callback(deliver)
        return result

    def start(self, request: Fetch, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        """The task can be abandoned until the request is released."""
        self.active[request] = task = self._loop.create_task(work)
        return task

    def release(self, request: Fetch) -> None:
        if self.active.pop(request, None):
            self._crawl.hosts.release(request)

    def needs_backout(self) -> bool:
        return False

    def close(self) -> None:
        """Abandons the requests under way. They have no row, so a resumed crawl sends them anew."""
        for task in self.active.values():
            task.cancel()

    async def outcome_of(self, request: Fetch) -> Fetch | Answer | None:
        """An error that is not the URL's own stops the crawl, and gives None."""
        try:
            return None if self._crawl.is_stopping else await self._fetch(request)
        except IgnoreRequest as refusal:
            why = f" ({refusal})" if str(refusal) else ""
            return _as_visited(
                Answer.unsent(request, Fault("ignored", f"A middleware declined it{why}."))
            )
        except Stopped:
            return None
        except Exception as error:
            self._crawl.fail(error)
            return None

    async def _fetch(self, request: Fetch) -> Fetch | Answer:
        spider = self._spider
        result: Any = None
        try:
            for hook in self._request_hooks:
                result = hook(request=request, spider=spider)
                if result is not None and (result := await _outcome(result)) is not None:
                    result = _adopted(result, request, None)
                    break
            else:
                result = await self._download(request)
        except Exception as error:
            if (result := await self._handle(error, request)) is None:
                raise
        for hook, is_ours in self._response_hooks:
            if isinstance(result, Fetch):
                return result
            answer, result = result, hook(request=request, response=result, spider=spider)
            if not is_ours:
                result = _adopted(await _outcome(result), request, answer)
            elif result is not answer:
                result = await _outcome(result)
        if isinstance(result, Fetch):
            return result
        self._count("response_received_count")
        return _as_visited(result)

    async def _download(self, request: Fetch) -> Fetch | Answer:
        crawl, count, spider = self._crawl, self._count, self._spider
        send, is_watched = self._signals.send_catch_log, self._signals.has_receivers(*_SIGNALS)
        if is_watched:
            crawl.http.watcher = self._watch
            send(signals.request_reached_downloader, request=request, spider=spider)
        count("downloader/request_count")
        count(f"downloader/request_method_count/{request.method}")
        exchange = await crawl.transport.exchange(request)
        answer = Answer(request, exchange)
        request.meta["download_latency"] = (exchange.elapsed_ms or 0) / 1000
        if exchange.status:
            count("downloader/response_count")
            count(f"downloader/response_status_count/{exchange.status}")
            count("downloader/response_bytes", len(exchange.head) + len(answer.body))
        if is_watched:
            if exchange.status:
                send(signals.response_downloaded, response=answer, request=request, spider=spider)
            send(signals.request_left_downloader, request=request, spider=spider)
        if exchange.fault:
            count("downloader/exception_count")
            count(f"downloader/exception_type_count/{exchange.fault.reason}")
            return await self._handle(error_for(exchange.fault), request) or answer
        return answer

    async def _handle(self, error: Exception, request: Fetch) -> Fetch | Answer | None:
        for hook in self._exception_hooks:
            result = await _outcome(hook(request=request, exception=error, spider=self._spider))
            if result is not None:
                return _adopted(result, request, None)
        return None

    def _watch(self, request: Fetch, exchange: Exchange, data: bytes | None) -> bool:
        if data is None:
            headers = Answer(request, exchange).headers
            length = content_length(exchange) or -1
            signal, values = signals.headers_received, {"headers": headers, "body_length": length}
        else:
            signal, values = signals.bytes_received, {"data": data}
        results = self._signals.send_catch_log(
            signal, request=request, spider=self._spider, **values
        )
        return any(isinstance(each, Failure) and each.check(StopDownload) for _, each in results)


async def _outcome(result: Any) -> Any:
    if isinstance(result, Deferred):
        return await deferred_to_future(result)
    return await result if isawaitable(result) else result


def _adopted(result: Any, request: Fetch, earlier: Answer | None) -> Fetch | Answer:
    """What a middleware returned, as part of the same visit."""
    if isinstance(result, Request):
        same = {name: getattr(request, name) for name in ("visit", "want", "outside", "hops")}
        return Fetch.of(result, **same)
    if isinstance(result, Response):
        return Answer.of(result, request, earlier)
    raise TypeError(f"A downloader middleware returned {result!r}, not a request or a response")


def _as_visited(answer: Answer) -> Answer:
    """A middleware may have sent the request to another URL. The row is still the visit's."""
    first, visit = answer.chain.exchanges[0], answer.fetch.visit
    if visit and first.url != visit.url:
        first.url = visit.url
    return answer
