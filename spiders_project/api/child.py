"""The process in which `sitecensus.crawl` runs."""
import os
import pickle
import signal
import sys
from threading import Thread
from typing import Any

from scrapy.crawler import CrawlerProcess
from scrapy.settings import Settings

from ..commands import _crawling
from ..errors import UserError, sentence_for
from ..page.pool.processes import start_early
from ..spiders.base import RowSpider


def serve() -> None:
    try:
        name, arguments, given, ending = pickle.load(sys.stdin.buffer)
    except (AttributeError, ImportError) as error:
        sys.exit(f"A setting names code that is in no module ({error}). Put that in a .py file.")
    start_early()
    Thread(target=_stop_with_parent, daemon=True).start()
    try:
        result = _run(name, arguments, given)
    except (UserError, OSError) as error:
        status = getattr(error, "exit_status", 1)
        result = status, sentence_for(error), arguments.get("out") if status < 2 else None
    ending.write_bytes(pickle.dumps(result))


def _run(name: str, arguments: dict[str, str], given: dict[str, Any]) -> tuple[int, str, Any]:
    settings = Settings()
    settings.setmodule("spiders_project.settings", "project")
    settings.setdict({"PROGRAM": "sitecensus", "CRAWL_FOLDER": True}, "project")
    if os.environ["SITECENSUS_LIVE"] and "LOG_LEVEL" not in given:
        settings.set("LIVE_PROGRESS", True, "project")
    settings.setdict(given, "cmdline")
    process = CrawlerProcess(settings)
    spider_class = _crawling.spider_named(process, name)
    if not issubclass(spider_class, RowSpider):
        raise UserError(f"The spider {name} makes no rows. Run it with `scrapy crawl`.")
    crawl = _crawling.run(process, spider_class, arguments).crawl
    complaint = crawl.result.complaint
    return int(bool(complaint)), complaint, crawl.output.folder.path


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
