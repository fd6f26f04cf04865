"""`scrapy crawl`, with checks before the start and an exit status that tells the truth."""
import logging
import os
import re
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

from scrapy.commands import ScrapyHelpFormatter, crawl
from scrapy.exceptions import UsageError

from ..errors import UserError
from ._shell import complain, plain_errors


class Command(crawl.Command):
    def syntax(self) -> str:
        return "site|urls|folder|replay [-a NAME=VALUE]... [-O FILE] [options]"

    def short_desc(self) -> str:
        return "Make one row for every URL of a site, a text, saved pages or an archive"

    def add_options(self, parser: ArgumentParser) -> None:
        from ..arguments import argument_help

        super().add_options(parser)
        parser.epilog = argument_help()
        parser.formatter_class = _KeepingLines
        # Scrapy 2.6.1 would take the value in `-o -:jsonl`, standard output, for an option.
        parser._negative_number_matcher = re.compile("-:")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        """Scrapy keeps only the last of a repeated argument, which would undo an `exclude`."""
        pairs = [written.partition("=") for written in opts.spargs]
        super().process_options(args, opts)
        for name, separator in (
            (name, "\n") for name in ("url", "include", "exclude", "ignore", "fail_on")
        ):
            if values := [value for given, _, value in pairs if given == name]:
                opts.spargs[name] = separator.join(filter(None, values))

    def run(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise UsageError("Name one spider: site, urls, folder or replay.", print_help=False)
        with plain_errors(self):
            self._crawl(args[0], opts.spargs)

    def _crawl(self, name: str, arguments: dict[str, str]) -> None:
        from ..engine.preflight import check_feeds, with_literal_percents
        from ..engine.run import run_spider
        from ..storage.folder import ROWS
        from ..web.text import counted

        loader, settings = self.crawler_process.spider_loader, self.settings
        if name not in loader.list():
            raise UserError(f"There is no spider {name}. Use {', '.join(sorted(loader.list()))}.")
        settings.set("FEEDS", with_literal_percents(settings.getdict("FEEDS")), "cmdline")
        inputs = [arguments.get("file", ""), arguments.get("path", "")]
        check_feeds(
            settings,
            inputs
            + [
                os.path.join(arguments[each], ROWS) for each in ("out", "path") if each in arguments
            ],
        )
        self._choose_display()
        spider = run_spider(self.crawler_process, loader.load(name), arguments)
        if spider.failure:
            complain(self, spider.failure, 1)
        elif spider.arguments.fail_on and (broken := spider.tally.counts["broken"]):
            complain(
                self, f"fail_on=broken, and the crawl found {counted(broken, 'broken URL')}.", 1
            )

    def _choose_display(self) -> None:
        """Unless the user set a log level, only the crawl's own lines and warnings are shown."""
        settings = self.settings
        level_given = settings.getpriority("LOG_LEVEL") > settings.getpriority("BOT_NAME")
        if not level_given:
            settings.set("LOG_LEVEL", "INFO")
            logging.getLogger("scrapy").setLevel(logging.WARNING)
        rows_on_screen = "stdout:" in settings.getdict("FEEDS") and sys.stdout.isatty()
        live = sys.stderr.isatty() and not level_given and not rows_on_screen
        settings.set("LIVE_PROGRESS", live and settings.getbool("LOG_ENABLED"))


class _KeepingLines(ScrapyHelpFormatter, RawDescriptionHelpFormatter):
    pass
