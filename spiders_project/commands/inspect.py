"""`scrapy inspect`: what a server really says about one URL."""
import sys
from argparse import ArgumentParser, Namespace

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.utils.conf import arglist_to_dict

from ..errors import UserError
from ._shell import plain_errors

_ARGUMENTS = ("auth", "trust", "encoding", "allow_private", "resolve")


class Command(ScrapyCommand):
    def syntax(self) -> str:
        return "URL [--head] [--source] [-a NAME=VALUE]..."

    def short_desc(self) -> str:
        return "Show each hop's answer, the encoding and why, the title and description"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--head", action="store_true", help="ask with HEAD")
        mode.add_argument("--source", action="store_true", help="print only the page, as UTF-8")
        parser.add_argument(
            "-a",
            dest="arguments",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help=f"as for a crawl: {', '.join(_ARGUMENTS)}",
        )

    def run(self, args: list[str], opts: Namespace) -> None:
        from ..engine.run import run_spider
        from ..spiders._inspector import Inspection, Inspector
        from ..web.urls import typed_url

        if len(args) != 1 or not all("=" in each for each in opts.arguments):
            raise UsageError("Give one URL, and any -a as NAME=VALUE.", print_help=False)
        with plain_errors(self):
            method = "head" if opts.head else "get"
            given = arglist_to_dict(opts.arguments)
            if others := given.keys() - _ARGUMENTS:
                raise UserError(f"inspect takes {', '.join(_ARGUMENTS)}, and not {others.pop()}.")
            arguments = {**given, "url": typed_url(args[0].strip()) or args[0], "method": method}
            inspector = run_spider(self.crawler_process, Inspector, arguments).crawl
            assert isinstance(inspector, Inspection)
            if inspector.result.failure or not inspector.row:
                raise UserError(inspector.result.failure or "It was stopped before an answer came.")
            shown = inspector.source(sys.stdout.isatty()) if opts.source else inspector.account()
            sys.stdout.buffer.write(shown.encode())
            sys.stdout.flush()
            if inspector.row.status is None:
                raise UserError(f"No answer from {inspector.row.url}: {inspector.row.detail}")
