"""Runs one spider to its end."""
import gc
import resource
import signal
from contextlib import suppress
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import Crawler, CrawlerProcess
from twisted.python.failure import Failure

SomeSpider = TypeVar("SomeSpider", bound=Spider)
_OPEN_FILES = 10_240


def run_spider(
    process: CrawlerProcess, spider_class: type[SomeSpider], arguments: dict[str, Any]
) -> SomeSpider:
    """Raises whatever kept the spider from starting."""
    # A list of many hosts keeps more connections open than the usual 1,024 files allow.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    crawler = Crawler(spider_class, process.settings, init_reactor=True)
    failures: list[Failure] = []
    crawler_done = process.crawl(crawler, **arguments)
    crawler_done.addErrback(failures.append)
    if not failures:
        # Rows are many short-lived containers, which set off collections for nothing.
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        # Scrapy would drop unwritten output at a second Ctrl-C, and exit 0. A third still kills.
        process._signal_kill = lambda number, _: signal.signal(number, signal.SIG_DFL)
        process.start()
    if failures:
        failures[0].raiseException()
    spider: SomeSpider = crawler.spider
    return spider
