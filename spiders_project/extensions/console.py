"""What the user sees: a live line on a terminal, log lines elsewhere, and a summary."""
import logging
import shutil
import sys
import time

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.internet.task import LoopingCall

from ..spiders.base import RowSpider
from ..web.text import for_terminal
from .summary import opening, summary

logger = logging.getLogger("sitecensus")

_CLEAR_LINE = "\r\x1b[K"
_LIVE_SECONDS, _LOGGED_SECONDS = 0.2, 10


class Console:
    def __init__(self, live: bool, logged: bool) -> None:
        self._live = live
        self._logged = logged
        self._ticker = LoopingCall(self._show_progress)
        self._spider: RowSpider | None = None
        self._started = time.monotonic()
        self._finished = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Console":
        settings = crawler.settings
        live = settings.getbool("LIVE_PROGRESS")
        console = cls(live, logged=not live or bool(settings["LOG_FILE"]))
        crawler.signals.connect(console._opened, signals.spider_opened)
        crawler.signals.connect(console._closed, signals.spider_closed)
        crawler.signals.connect(console._stopped, signals.engine_stopped)
        return console

    def _opened(self, spider: RowSpider) -> None:
        self._spider = spider
        self._say(opening(spider))
        self._ticker.start(_LIVE_SECONDS if self._live else _LOGGED_SECONDS, now=False)

    def _closed(self, reason: str) -> None:
        self._finished = reason == "finished"
        if self._ticker.running:
            self._ticker.stop()

    def _stopped(self) -> None:
        if self._spider:
            self._say(summary(self._spider, self._finished, time.monotonic() - self._started))

    def _show_progress(self) -> None:
        assert self._spider is not None
        tally = self._spider.tally
        rate = (tally.total - tally.earlier) / (time.monotonic() - self._started)
        line = (
            f"{tally.total:,} done · {self._spider.queued():,} queued"
            f" · {tally.counts['broken']:,} broken · {rate:,.{int(rate < 10)}f}/s"
        )
        if self._live:
            # Back at the line's start, the cursor lets any warning overwrite it.
            sys.stderr.write(f"{_CLEAR_LINE}{line[: shutil.get_terminal_size().columns - 1]}\r")
            sys.stderr.flush()
        else:
            logger.info(line)

    def _say(self, lines: list[str]) -> None:
        for line in map(for_terminal, lines):
            if self._live:
                print(_CLEAR_LINE + line, file=sys.stderr)
            if self._logged and line:
                logger.info(line)
