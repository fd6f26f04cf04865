"""Scrapy's feed exports, made to fail loudly, to spare an earlier file, and to survive a resume."""
import os
import shutil
import warnings
from importlib import import_module
from io import BufferedWriter, BytesIO, FileIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured, ScrapyDeprecationWarning
from scrapy.extensions.feedexport import FeedExporter, FileFeedStorage
from twisted.python.failure import Failure

from ..crawl.run import Crawl
from ..errors import UserError
from ..storage.rows import keep_whole_lines
from .access import crawl_of

_BUFFER_BYTES = 128 * 1024  # with the usual size, nearly every row would be a system call


class PathStorage(FileFeedStorage):
    """Scrapy's own reads a path as a URL, so that `C# links.csv` would overwrite `C`."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        if not uri.startswith("file:"):
            self.path = uri
        self._options = feed_options or {}

    def open(self, spider: Spider) -> Any:
        crawl: Crawl | None = getattr(spider, "crawl", None)
        path = Path(self.path)
        size = path.stat().st_size if path.is_file() else 0
        if crawl and self.write_mode == "wb" and size:
            return _Draft(path.resolve(), crawl)
        if crawl and crawl.output.folder and self.write_mode == "ab":
            folder = crawl.output.folder
            is_resumed = any(folder.rows())
            if self._options.get("postprocessing") or self._options.get("indent"):
                # Its rows cannot be told apart, so all that this crawl added is written again.
                start = folder.record.setdefault("feed_starts", {}).setdefault(
                    str(path.resolve()), size
                )
                folder.write_record()
                if is_resumed and size > start:
                    os.truncate(path, start)
            elif is_resumed and size:
                return _WithoutRepeats(path)
        return BufferedWriter(super().open(spider).detach(), _BUFFER_BYTES)


class _Draft(BufferedWriter):
    """Takes the earlier file's place only once the crawl has something to show."""

    def __init__(self, target: Path, crawl: Crawl) -> None:
        self.target, self._result = str(target), crawl.result
        self._draft: Path | None = target.with_name(f".{target.name}.{os.getpid()}.part")
        super().__init__(FileIO(str(self._draft), "w"), _BUFFER_BYTES)
        shutil.copymode(target, self._draft)

    def write(self, data: Any) -> int:
        if self._draft and self._result.has_content:
            self._draft.replace(self.target)
            self._draft = None
        return super().write(data)

    def close(self) -> None:
        if not self.closed:
            self.write(b"")
        super().close()
        if self._draft:
            self._draft.unlink(missing_ok=True)
            self._result.feeds = [
                each for each in self._result.feeds if not _is_same(each, self.target)
            ]


def _is_same(feed: str, path: str) -> bool:
    return os.path.realpath(feed) == path


class _WithoutRepeats(BufferedWriter):
    """A `-o` feed that an earlier run left with some of the rows. A row is one write."""

    def __init__(self, path: Path) -> None:
        keep_whole_lines(path)
        with path.open("rb") as lines:
            self._present = set(map(_identity, lines))
        super().__init__(FileIO(str(path), "a"))

    def write(self, data: Any) -> int:
        return len(data) if _identity(data) in self._present else super().write(data)


def _identity(line: bytes) -> int:
    """A JSON row's first fields, which an earlier release wrote in the same way."""
    return hash(line.partition(b',"title":')[0])


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ScrapyDeprecationWarning)  # scrapyd uses FEED_URI
            super().__init__(crawler)
        for options in self.feeds.values():
            if options["format"] in ("xlsx", "parquet"):  # they need libraries
                self._get_exporter(BytesIO(), options["format"])

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Feeds":
        feeds = cls(crawler)
        crawler.signals.connect(feeds.open_spider, signals.spider_opened)
        crawler.signals.connect(feeds.close_spider, signals.spider_closed)
        return feeds

    def open_spider(self, spider: Spider) -> None:
        crawl = crawl_of(self.crawler)
        self.crawler.engine.scraper.export = self.item_scraped  # a signal would cost more than this
        try:
            super().open_spider(spider)
            crawl.result.feeds += [slot.uri for slot in self.slots]
            for row in crawl.output.rows():
                super().item_scraped(row, spider)
        except Exception as error:
            crawl.fail(error)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            crawl_of(self.crawler).fail(error)

    def close_spider(self, spider: Spider) -> Any:
        try:
            return super().close_spider(spider)
        except Exception as error:
            crawl_of(self.crawler).fail(error, at_once=False)

    def _handle_store_error(
        self, failure: Failure, message: str, spider: Spider, kind: str
    ) -> None:
        crawl_of(self.crawler).fail(failure.value or OSError(message), at_once=False)

    # Scrapy would only log each of these, and crawl on with no feed at all.

    def _storage_supported(self, uri: str, feed_options: dict[str, Any]) -> bool:
        scheme = urlsplit(uri).scheme
        try:
            self._get_storage(uri, feed_options)
            if scheme == "gs":
                import_module("google.cloud.storage")
        except (NotConfigured, KeyError, ImportError) as error:
            raise UserError(f"A feed cannot be stored at {scheme}: here ({error}).") from None
        return True

    def _settings_are_valid(self) -> bool:
        for uri, options in self.feeds.items():
            if options["batch_item_count"] and "%(batch_" not in uri:
                raise UserError(
                    "A feed in batches needs %(batch_id)d or %(batch_time)s in its name."
                )
        return True

    def _exporter_supported(self, format: str) -> bool:
        if format not in self.exporters:
            raise UserError(f"There is no feed format {format}. Use {', '.join(self.exporters)}.")
        return True
