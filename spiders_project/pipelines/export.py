"""Stores each row, in the crawl folder or in Redis."""
from typing import Any, Awaitable

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.defer import deferred_from_coro

from ..crawl.run import Crawl
from ..engine.access import crawl_of
from ..errors import UserError
from ..items import FIELD_NAMES, Row


class ExportPipeline:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "ExportPipeline":
        return cls(crawl_of(crawler))

    def process_item(self, item: Any, spider: Spider) -> Any:
        row = item
        if isinstance(item, dict) and {"url", "outcome"} <= item.keys():  # a pipeline remade it
            row = Row(**{name: item[name] for name in FIELD_NAMES if name in item})
        if not isinstance(row, Row):
            return item  # a subclass's own, which goes only to the feeds
        try:
            stored = self._crawl.store(row)
        except (OSError, UserError) as error:
            self._crawl.fail(error)
            raise DropItem("it could not be stored") from None
        return item if isinstance(stored, bool) else deferred_from_coro(_once(stored, item))


async def _once(stored: Awaitable[bool], item: Any) -> Any:
    if not await stored:
        raise DropItem("another worker has stored it")
    return item
