"""What the commands that run a spider share."""
import logging
import os
import sys
from argparse import ArgumentParser
from typing import Any, Iterable

from scrapy import Spider
from scrapy.crawler import CrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from ..errors import UserError


def add_argument_option(parser: ArgumentParser, help: str) -> None:
    parser.add_argument(
        "-a", dest="pairs", action="append", default=[], metavar="NAME=VALUE", help=help
    )


def pairs_in(written: Iterable[str]) -> list[tuple[str, str]]:
    """Scrapy keeps only the last of a repeated argument, which would undo an `exclude`."""
    pairs = [each.partition("=") for each in written]
    if not all(equals for _, equals, _ in pairs):
        raise UsageError("Give each -a as NAME=VALUE.", print_help=False)
    return [(name, value) for name, _, value in pairs]


def spider_named(process: CrawlerProcess, name: str) -> type[Spider]:
    loader = process.spider_loader
    if name not in loader.list():
        raise UserError(f"There is no spider {name}. Use {', '.join(sorted(loader.list()))}.")
    spider_class: type[Spider] = loader.load(name)
    return spider_class


def run(process: CrawlerProcess, spider_class: type[Spider], arguments: dict[str, Any]) -> Any:
    """Runs one of this project's spiders or their subclasses, and returns it."""
    from ..arguments.config import with_config
    from ..engine.preflight import check_feeds, with_literal_percents
    from ..engine.run import run_spider
    from ..storage.folder import ROWS

    settings = process.settings
    arguments = with_config(arguments, settings)
    settings.set("FEEDS", with_literal_percents(settings.getdict("FEEDS")), "cmdline")
    inputs = [arguments.get(name, "") for name in ("file", "path", "cookies", "annotate")]
    folders = [arguments[name] for name in ("out", "path", "since") if name in arguments]
    check_feeds(settings, inputs + [os.path.join(folder, ROWS) for folder in folders])
    _choose_display(settings)
    return run_spider(process, spider_class, arguments)


def _choose_display(settings: Settings) -> None:
    """Unless the user set a log level, only the crawl's own lines and warnings are shown."""
    level_given = settings.getpriority("LOG_LEVEL") > settings.getpriority("BOT_NAME")
    if not level_given:
        settings.set("LOG_LEVEL", "INFO")
        logging.getLogger("scrapy").setLevel(logging.WARNING)
    if settings["LIVE_PROGRESS"] is None:
        rows_on_screen = "stdout:" in settings.getdict("FEEDS") and sys.stdout.isatty()
        live = sys.stderr.isatty() and not level_given and not rows_on_screen
        settings.set("LIVE_PROGRESS", live and settings.getbool("LOG_ENABLED"))
