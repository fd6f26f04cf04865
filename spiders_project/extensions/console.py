"""What the user sees: a live line on a terminal, log lines elsewhere, and a summary."""
import logging
import shutil
import sys
import time

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from twisted.internet.task import LoopingCall

from ..crawl.run import Crawl
from ..engine.access import crawl_of
from ..web.text import for_terminal
from .secrets import Redactor
from .summary import opening, summary

logger = logging.getLogger("sitecensus")

_CLEAR_LINE = "\r\x1b[K"
_LIVE_SECONDS, _LOGGED_SECONDS = 0.2, 10


class Console:
    def __init__(self, live: bool, logged: bool, seconds: float, sums_up: bool) -> None:
        self._live = live
        self._logged = logged
        self._seconds = seconds
        self._sums_up = sums_up
        self._ticker = LoopingCall(self._show_progress)
        self._crawl: Crawl | None = None
        self._name = ""
        self._started = time.monotonic()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Console":
        settings = crawler.settings
        for handler in logging.root.handlers:
            handler.addFilter(Redactor(settings))
        live = settings.getbool("LIVE_PROGRESS")
        is_given = settings.getpriority("LOGSTATS_INTERVAL")
        seconds = settings.getfloat("LOGSTATS_INTERVAL") if is_given else _LOGGED_SECONDS
        logged = not live or bool(settings["LOG_FILE"])
        console = cls(live, logged, _LIVE_SECONDS if live else seconds, settings.getbool("SUMMARY"))
        crawler.signals.connect(console._opened, signals.spider_opened)
        crawler.signals.connect(console._closed, signals.spider_closed)
        crawler.signals.connect(console._stopped, signals.engine_stopped)
        return console

    def _opened(self, spider: Spider) -> None:
        self._crawl, self._name = crawl_of(spider.crawler), spider.name
        self._say(opening(self._crawl))
        if self._seconds:
            self._ticker.start(self._seconds, now=False)

    def _closed(self) -> None:
        if self._ticker.running:
            self._ticker.stop()

    def _stopped(self) -> None:
        if self._crawl and self._sums_up and not self._crawl.is_aside:
            self._say(summary(self._crawl, self._name, time.monotonic() - self._started))
        elif self._live:
            sys.stderr.write(_CLEAR_LINE)

    def _show_progress(self) -> None:
        assert self._crawl is not None
        tally = self._crawl.result.tally
        rate = (tally.total - tally.earlier) / (time.monotonic() - self._started)
        line = f"{tally.total:,} done · {self._crawl.queued():,} queued"
        line += f" · {tally.counts['broken']:,} broken"
        if hosts := self._crawl.waiting_for():
            more = f" and {len(hosts) - 1:,} more" if len(hosts) > 1 else ""
            line += for_terminal(f" · waiting for {hosts[0]}{more}")
        else:
            line += f" · {rate:,.{int(rate < 10)}f}/s"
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
