"""Debug lines that name a row instead of printing all its links."""
import logging
from typing import Any

from scrapy.logformatter import LogFormatter

from ..items import Row
from ..web.text import for_terminal

_Line = dict[str, Any] | None


class RowLogFormatter(LogFormatter):
    def __init__(self, debugging: bool) -> None:
        self._debugging = debugging

    @classmethod
    def from_crawler(cls, crawler: Any) -> "RowLogFormatter":
        return cls(str(crawler.settings["LOG_LEVEL"]).upper() in ("DEBUG", "10"))

    def crawled(self, request: Any, response: Any, spider: Any) -> _Line:
        return self._debug("Crawled (%s) %s", response.status or "no answer", request)

    def scraped(self, item: Any, response: Any, spider: Any) -> _Line:
        if not isinstance(item, Row):
            return self._debug("Scraped %s", item)
        return self._debug("Row (%s) %s", item.reason or item.outcome, item.url)

    def dropped(self, item: Any, exception: Exception, response: Any, spider: Any) -> _Line:
        return self._debug("Dropped %s: %s", getattr(item, "url", item), exception)

    def _debug(self, message: str, *values: Any) -> _Line:
        if not self._debugging:
            return None
        return {"level": logging.DEBUG, "msg": "%s", "args": for_terminal(message % values)}
