"""Takes an answer to its callback, and the callback's output through the pipelines.

Scrapy's own waits 0.1 s before each callback, and does not wait for pipelines at a stop.
"""
import asyncio
from typing import Any, Callable, Iterable, Iterator

from scrapy import Spider
from scrapy.core.scraper import Scraper
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.http import Response
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.defer import deferred_from_coro, deferred_to_future
from scrapy.utils.spider import iterate_spider_output
from twisted.internet.defer import Deferred, fail, maybeDeferred
from twisted.python.failure import Failure

from ..crawl.fetching import FetchingCrawl
from ..crawl.run import Crawl, Stopped
from ..errors import UserError
from ..items import Exchange, Row
from ..transports.messages import Answer, Fetch
from ..web.http.media import may_be_page, starts_like_page
from .failures import error_for_errback
from .signals import LeanSignals


class RowScraper(Scraper):
    def __init__(self, stock: Scraper, crawl: Crawl, signals: LeanSignals) -> None:
        vars(self).update(vars(stock), signals=signals)  # its components are already made
        self.is_finished = False
        self.export: Callable[[Any, Spider], None] | None = None  # to the feeds
        self._crawl = crawl
        self._deliveries: set[asyncio.Future[None]] = set()

    @property
    def is_delivering(self) -> bool:
        return bool(self._deliveries)

    async def deliver(self, rows: Iterable[Row]) -> None:
        """Spider middlewares expect a response, so they get an empty one."""
        answer = Answer(Fetch("about:blank"), Exchange("about:blank"))
        task = asyncio.ensure_future(self._pass_on(rows, answer, _rows_of))
        self._deliveries.add(task)
        task.add_done_callback(self._deliveries.remove)
        await asyncio.shield(task)  # a row that has set out is not lost to a stop

    def close_spider(self, spider: Spider) -> Any:
        return deferred_from_coro(self._close(spider))

    async def scrape(self, answer: Answer) -> None:
        request, spider, slot = answer.fetch, self.crawler.spider, self.slot
        slot.active.add(request)
        slot.active_size += max(len(answer.body), slot.MIN_RESPONSE_SIZE)
        try:
            if request.visit is None and (error := error_for_errback(answer, spider)):
                await deferred_to_future(self._scrape(Failure(error), request, spider))
            else:
                await self._answer(answer, request, spider)
        finally:
            slot.finish_response(answer, request)
            self._check_if_closing(spider)

    async def _answer(self, answer: Answer, request: Fetch, spider: Spider) -> None:
        crawl = self._crawl
        try:
            assert isinstance(crawl, FetchingCrawl)
            if request.visit:
                rows = await crawl.rows_from(answer, request.visit)
            else:
                rows = [await _row_of_own_request(crawl, answer)]
        except Stopped:
            return
        except Exception as error:
            crawl.fail(error)
            return
        await self._pass_on(rows, answer, request.callback or spider.parse)

    async def _pass_on(
        self, rows: Iterable[Row], answer: Answer, callback: Callable[..., Any]
    ) -> None:
        spider, request = self.crawler.spider, answer.fetch
        released: list[str] = []
        answer.rows = _noting(rows, released)
        under_way = []
        try:
            for output in await self._output_of(callback, answer, spider):
                processing = self._process_spidermw_output(output, request, answer, spider)
                if processing and (not processing.called or processing.paused):
                    under_way.append(deferred_to_future(processing))
                    if len(under_way) >= self.concurrent_items:
                        await asyncio.gather(*under_way)
                        under_way.clear()
        except Exception as error:
            self.handle_spider_error(Failure(), request, answer, spider)
            if not isinstance(error, CloseSpider):
                self._crawl.fail(UserError(f"The spider or a middleware raised {error!r}."))
        if under_way:
            await asyncio.gather(*under_way)
        if not self._crawl.is_stopping:
            for _ in answer.rows:  # the callback has left these out
                pass
        for url in released:
            self._crawl.acknowledge(url)

    async def _output_of(self, callback: Callable[..., Any], answer: Answer, spider: Spider) -> Any:
        def call(*_: Any) -> Any:
            return iterate_spider_output(callback(answer, **answer.fetch.cb_kwargs))

        if self.spidermw.middlewares:
            output = self.spidermw.scrape_response(
                lambda result, *_: _deferred_call(call, result), answer, answer.fetch, spider
            )
        else:
            output = call()
        return await deferred_to_future(output) if isinstance(output, Deferred) else output

    def _process_spidermw_output(
        self, output: Any, request: Fetch, response: Response, spider: Spider
    ) -> Any:
        """A row needs a Deferred only once a pipeline returns something else."""
        if type(output) is not Row or type(self.itemproc) is not ItemPipelineManager:
            return super()._process_spidermw_output(output, request, response, spider)
        self.slot.itemproc_size += 1
        steps = iter(self.itemproc.methods["process_item"])
        for step in steps:
            try:
                result = step.__wrapped__(output, spider)
            except Exception:
                result = Failure()
            if result is not output:
                rest = maybeDeferred(deferred_from_coro, result)
                for step in steps:
                    rest.addCallback(step, spider)
                return rest.addBoth(self._itemproc_finished, output, response, spider)
        return self._itemproc_finished(output, output, response, spider)

    def _itemproc_finished(self, output: Any, item: Any, response: Response, spider: Spider) -> Any:
        stats = self.crawler.stats
        if not isinstance(output, Failure):
            stats.inc_value("item_scraped_count")
            if self.export:
                self.export(output, spider)
        elif not output.check(DropItem):
            self._crawl.fail(UserError(f"An item pipeline raised {output.value!r}."))
        return super()._itemproc_finished(output, item, response, spider)

    async def _close(self, spider: Spider) -> None:
        crawl = self._crawl
        try:
            await asyncio.gather(*self._deliveries)
            await crawl.wind_up(self.is_finished)
        except Exception as error:
            crawl.fail(error, at_once=False)
        try:
            await deferred_to_future(super().close_spider(spider))
        except Exception as error:
            crawl.fail(error, at_once=False)
        crawl.conclude(self.is_finished)


def _deferred_call(call: Callable[[], Any], result: Response | Failure) -> "Deferred[Any]":
    """A spider middleware may have turned the response into a failure."""
    return fail(result) if isinstance(result, Failure) else maybeDeferred(call)


def _rows_of(answer: Answer) -> Iterable[Row]:
    return answer.rows


def _noting(rows: Iterable[Row], urls: list[str]) -> Iterator[Row]:
    for row in rows:
        urls.append(row.url)
        yield row


async def _row_of_own_request(crawl: FetchingCrawl, answer: Answer) -> Row:
    """For a request of the spider's own, in case its callback is `parse`."""
    row, exchange = await crawl.row_for(answer.chain, describe_last=True), answer.exchange
    if may_be_page(exchange) and starts_like_page(exchange, answer.body):
        await crawl.fill(row, exchange)
    return row
