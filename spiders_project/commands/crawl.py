"""`scrapy crawl`, with checks before the start and an exit status that tells the truth."""
import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

from scrapy.commands import ScrapyHelpFormatter, crawl
from scrapy.exceptions import UsageError

from ..errors import UserError
from ..page.pool.processes import start_early
from . import _crawling
from ._shell import complain, plain_errors


class Command(crawl.Command):
    def syntax(self) -> str:
        return "site [URL]...|urls|folder|replay [-a NAME=VALUE]... [-O FILE] [options]"

    def short_desc(self) -> str:
        return "Make one row for every URL of a site, a list, saved pages or an archive"

    def add_options(self, parser: ArgumentParser) -> None:
        from ..arguments import argument_help

        super().add_options(parser)
        parser.epilog = argument_help()
        parser.formatter_class = _KeepingLines
        # Scrapy 2.6.1 would take the value in `-o -:jsonl`, standard output, for an option.
        parser._negative_number_matcher = re.compile("-:")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        start_early()
        opts.pairs = _crawling.pairs_in(opts.spargs)
        super().process_options(args, opts)

    def run(self, args: list[str], opts: Namespace) -> None:
        if not args:
            raise UsageError("Name a spider: site, urls, folder or replay.", print_help=False)
        if unknown := next((each for each in args if each.startswith("-")), None):
            raise UsageError(f"There is no option {unknown}.", print_help=False)
        with plain_errors(self):
            self._crawl(args[0], args[1:], opts)

    def _crawl(self, name: str, urls: list[str], opts: Namespace) -> None:
        from ..arguments import gathered
        from ..spiders.base import RowSpider

        spider_class = _crawling.spider_named(self.crawler_process, name)
        if not issubclass(spider_class, RowSpider):
            super().run([name, *urls], opts)
            return
        if slip := next((each for each in urls if re.match(r"[\w.]+=", each)), None):
            raise UserError(f"Write -a before {slip.partition('=')[0]}=….")
        arguments = gathered([*(("url", url) for url in urls), *opts.pairs])
        spider = _crawling.run(self.crawler_process, spider_class, arguments)
        if complaint := spider.crawl.result.complaint:
            complain(self, complaint, 1)


class _KeepingLines(ScrapyHelpFormatter, RawDescriptionHelpFormatter):
    pass
