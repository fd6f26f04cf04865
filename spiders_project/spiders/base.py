"""What all the spiders share: arguments, the way to the pipelines, and how a run ends."""
import asyncio
import logging
from collections import deque
from pathlib import Path
from typing import Any, Iterator

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.conf import build_component_list

from ..arguments import Arguments
from ..crawl.destination import check_resumable, default_folder, with_stored_arguments
from ..engine.components import ROW_COMPONENTS
from ..engine.preflight import check_settings
from ..errors import UserError, sentence_for
from ..items import Exchange, FaultError, Row
from ..page.extraction import Document
from ..page.pool.parent import Pool
from ..page.reading import extra_fields_of, read_packed
from ..storage.folder import CrawlFolder, new_record
from ..storage.tally import Tally
from ..web.http.verdict import set_fault

logger = logging.getLogger(__name__)


class RowSpider(Spider):
    """A subclass checks its input in `configure` and gets going in `work`."""

    custom_settings: dict[str, Any] = ROW_COMPONENTS
    arguments: Arguments
    parsers: Pool
    folder: CrawlFolder | None = None
    failure: str | None = None
    was_interrupted = False  # by a failure, as against a bad result
    writes_rows = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, **written: Any) -> "RowSpider":
        """Raises UserError before anything is requested or overwritten."""
        scrapyd_job = written.pop("_job", None)
        written.pop("_version", None)
        check_settings(crawler.settings)
        spider: RowSpider = super().from_crawler(crawler)
        spider.arguments = Arguments.parse(cls.name, written)
        if spider.arguments.resume:
            spider.arguments = with_stored_arguments(cls.name, spider.arguments, written)
        spider.configure()
        extractors = build_component_list(crawler.settings.getwithbase("EXTRACTORS"))
        spider.options = spider.arguments.for_reading(extractors)
        spider.extra_fields = extra_fields_of(spider.options)
        spider._open_folder(scrapyd_job)
        spider.parsers = Pool()
        crawler.signals.connect(spider._opened, signals.spider_opened)
        crawler.signals.connect(spider._idle, signals.spider_idle)
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        return spider

    def __init__(self) -> None:
        super().__init__()
        self.tally = Tally()
        self.notes: list[str] = []  # for the summary
        self.outputs: list[str] = []  # the feeds
        self._task: asyncio.Future[None] | None = None

    def configure(self) -> None:
        raise NotImplementedError

    async def work(self) -> None:
        raise NotImplementedError

    def label(self) -> str:
        """What the default crawl folder is named after."""
        return Path(self.arguments.path or self.arguments.file or "").stem.strip("-") or self.name

    def queued(self) -> int:
        return 0

    def limited_by(self) -> list[str]:
        return []

    def has_work(self) -> bool:
        return self._task is None or not self._task.done()

    def start_requests(self) -> Iterator[Request]:
        return iter(())

    def earlier_rows(self) -> Iterator[Row]:
        """The rows of the crawl being resumed, counted as they are read."""
        for row in self.folder.rows() if self.folder and self.arguments.resume else ():
            self.tally.add(row)
            self.tally.earlier += 1
            yield row

    async def add_page_fields(self, row: Row, exchange: Exchange) -> None:
        try:
            fields, *bulk = await self.parsers.run(read_packed, Document.of(exchange), self.options)
            vars(row).update(fields)
            row.pack(*bulk)
        except FaultError as error:
            set_fault(row, error.fault)

    def emit(self, row: Row) -> None:
        """Rows do not come from callbacks: one answer may release many, and a file has none."""
        if not self.failure:
            self.crawler.engine.scraper._process_spidermw_output(row, None, None, self)

    def store(self, row: Row) -> bool:
        """False if the row is a repeat, and was not stored."""
        return self.folder.add(row) if self.folder else True

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(name)

    def wake(self) -> None:
        """Left alone, the engine looks for new work only every five seconds."""
        if self.crawler.engine and self.crawler.engine.slot:
            self.crawler.engine.slot.nextcall.schedule()

    def fail(self, error: BaseException) -> None:
        """Ends the run with a non-zero exit status."""
        if self.was_interrupted:
            return
        self.failure, self.was_interrupted = sentence_for(error), True
        if not isinstance(error, (UserError, OSError)):
            logger.error("Internal error", exc_info=error)
            self.failure = f"An internal error stopped the crawl: {error!r}"
        asyncio.get_event_loop().call_soon(self._close_as_failed)

    def stop_work(self) -> None:
        if self._task:
            self._task.cancel()

    def closed(self, reason: str) -> None:
        self.stop_work()
        self.parsers.close()
        if not self.tally.total:  # a resumed crawl may have been stopped before it counted them
            deque(self.earlier_rows(), maxlen=0)

    def _open_folder(self, scrapyd_job: str | None) -> None:
        arguments = self.arguments
        has_feed = self.settings["FEEDS"] or self.settings["FEED_URI"]
        needs_folder = arguments.out or arguments.archive or arguments.format == "csv"
        if arguments.job or not self.writes_rows or (has_feed and not needs_folder):
            return
        if arguments.resume:
            check_resumable(arguments)
        path = Path(arguments.out or default_folder(self.label(), scrapyd_job))
        record = new_record(self.name, arguments.for_the_record(), bool(arguments.auth))
        record["extra_fields"] = self.extra_fields
        try:
            self.folder = CrawlFolder(path, record, arguments.resume)
        except OSError as error:
            raise UserError(f"The crawl folder (out) cannot be written: {sentence_for(error)}")

    def _opened(self) -> None:
        self._task = asyncio.ensure_future(self._run())

    async def _run(self) -> None:
        try:
            if not self.failure:
                await self.work()
        except Exception as error:
            self.fail(error)
        self.wake()

    def _idle(self) -> None:
        if self.has_work() or self.crawler.engine.scraper.slot.itemproc_size:
            raise DontCloseSpider

    def _callback_failed(self, failure: Any) -> None:
        self.fail(failure.value)

    def _close_as_failed(self) -> None:
        if self.crawler.engine.slot:
            self.crawler.engine.close_spider(self, "failed")
