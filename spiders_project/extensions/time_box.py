"""Scrapy's CLOSESPIDER settings, with a timeout under which every resume makes progress."""
import asyncio
import time

from scrapy import Spider
from scrapy.extensions.closespider import CloseSpider

from ..engine.access import crawl_of

_POLL_SECONDS = 0.05


class TimeBox(CloseSpider):
    def spider_opened(self, spider: Spider) -> None:
        self._waiting = asyncio.ensure_future(self._close_in_time(spider))

    def spider_closed(self, spider: Spider) -> None:
        if self.close_on["timeout"]:
            self._waiting.cancel()

    async def _close_in_time(self, spider: Spider) -> None:
        crawl, settings, seconds = (
            crawl_of(self.crawler),
            self.crawler.settings,
            self.close_on["timeout"],
        )
        result = crawl.result
        await asyncio.sleep(seconds)
        if crawl.arguments.resume:
            # Reading the earlier rows is not counted, and one slow URL may take all its tries.
            tries = settings.getint("RETRY_TIMES") + 1
            latest = time.monotonic() + tries * settings.getfloat("DOWNLOAD_TIMEOUT") + seconds
            while time.monotonic() < latest and not crawl.waiting_for():
                has_progressed = result.tally.total > result.tally.earlier
                if has_progressed and time.monotonic() >= (result.restored_at or 0) + seconds:
                    break
                await asyncio.sleep(_POLL_SECONDS)
        self.crawler.engine.close_spider(spider, reason="closespider_timeout")
