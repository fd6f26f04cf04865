"""Scrapy's feed exports, made to stop the run when they fail and to be whole after a resume."""
import warnings
from io import BufferedWriter, FileIO
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import ScrapyDeprecationWarning
from scrapy.extensions.feedexport import FeedExporter, FileFeedStorage
from twisted.python.failure import Failure

from ..items import Row
from ..spiders.base import RowSpider
from ..storage.rows import keep_whole_lines


class PathStorage(FileFeedStorage):
    """Scrapy's own reads a path as a URL, so that `C# links.csv` would overwrite `C`."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        if not uri.startswith("file:"):
            self.path = uri

    def open(self, spider: RowSpider) -> Any:
        resumed = spider.folder and any(spider.folder.rows())
        if resumed and self.write_mode == "ab" and Path(self.path).is_file():
            return _WithoutRepeats(Path(self.path))
        return super().open(spider)


class _WithoutRepeats(BufferedWriter):
    """A `-o` feed that an earlier run left with some of the rows. A row is one write."""

    def __init__(self, path: Path) -> None:
        keep_whole_lines(path)
        with path.open("rb") as lines:
            self._present = set(map(hash, lines))
        super().__init__(FileIO(str(path), "a"))

    def write(self, data: Any) -> int:
        return len(data) if hash(data) in self._present else super().write(data)


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ScrapyDeprecationWarning)  # scrapyd uses FEED_URI
            super().__init__(crawler)

    def open_spider(self, spider: RowSpider) -> None:
        try:
            super().open_spider(spider)
            spider.outputs += [slot.uri for slot in self.slots]
            for row in spider.folder.rows() if spider.folder else ():
                for slot in self.slots:
                    slot.exporter.export_item(row)
        except Exception as error:
            spider.fail(error)

    def item_scraped(self, item: Row, spider: RowSpider) -> None:
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            spider.fail(error)

    def close_spider(self, spider: RowSpider) -> Any:
        try:
            return super().close_spider(spider)
        except Exception as error:
            spider.fail(error)

    def _handle_store_error(
        self, failure: Failure, message: str, spider: RowSpider, kind: str
    ) -> None:
        spider.fail(failure.value or OSError(message))
