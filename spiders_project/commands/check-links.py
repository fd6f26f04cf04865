"""`scrapy check-links`: the gate for CI."""
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import UsageError

from ..errors import UserError
from ..page.pool.processes import start_early
from . import _crawling
from ._shell import ReadingCommand, plain_errors

if TYPE_CHECKING:
    from ..crawl.run import Crawl
    from ..reports.gate.formats import Outcome

_CONFIG = "sitecensus.toml"
_DOCUMENTS = (".html", ".htm", ".xhtml")


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "URL|FOLDER|FILE [-a NAME=VALUE]... [--format FORMAT] [-o FILE]"

    def short_desc(self) -> str:
        return "Fail if a site, a built folder or a text has a broken link or anchor"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        _crawling.add_argument_option(parser, "as for crawl; see crawl -h")
        parser.add_argument(
            "--format", choices=("text", "junit", "github", "markdown"), default="text"
        )
        parser.add_argument("-o", "--output", metavar="FILE", help="the text is printed as well")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        start_early()
        self.settings.setdict({"CRAWL_FOLDER": False, "SUMMARY": False}, "project")
        super().process_options(args, opts)

    def run(self, args: list[str], opts: Namespace) -> None:
        from ..reports.gate.formats import FORMATS, as_text

        if len(args) != 1:
            raise UsageError("Name one URL, folder or file.", print_help=False)
        with plain_errors(self):
            if opts.output:
                _check_writable(Path(opts.output), args[0])
            spider_class, arguments = self._plan(args[0], _crawling.pairs_in(opts.pairs))
            outcome = _outcome_of(
                _crawling.run(self.crawler_process, spider_class, arguments).crawl
            )
            self.exitcode = int(bool(outcome.objections))
            if opts.output:
                Path(opts.output).write_bytes(_joined(FORMATS[opts.format](outcome)))
            sys.stdout.buffer.write(
                _joined((as_text if opts.output else FORMATS[opts.format])(outcome))
            )
            sys.stdout.flush()

    def _plan(self, target: str, pairs: list[tuple[str, str]]) -> tuple[Any, dict[str, str]]:
        from ..arguments import DECLARED, gathered
        from ..arguments.config import with_config
        from ..inputs.markdown_page import MARKDOWN_ENDINGS
        from ..reports.gate.verdict import LINK_FAULTS, codes_needed
        from ..spiders.site import SiteSpider
        from ..spiders.urls import UrlsSpider
        from ..web.urls import typed_url

        given = gathered(pairs)
        found = {"config": _CONFIG} if os.path.isfile(_CONFIG) else {}
        arguments = {
            "fail_on": " ".join(LINK_FAULTS),
            **with_config({**found, **given}, self.settings),
        }
        codes = codes_needed(arguments["fail_on"].lower().replace(",", " ").split())
        if codes <= set(LINK_FAULTS) and "out" not in arguments:
            arguments.setdefault("audit", "false")
        is_document = target.lower().endswith(_DOCUMENTS + MARKDOWN_ENDINGS)
        if os.path.isdir(target) or (is_document and os.path.exists(target)):
            return SiteSpider, {**arguments, "path": target}
        if target == "-" or os.path.exists(target):
            # One file of options serves every kind of target.
            for name in arguments.keys() & DECLARED.keys() - given.keys():
                if "urls" not in DECLARED[name]["spiders"]:
                    del arguments[name]
            return UrlsSpider, {"read": "status", **arguments, "file": target}
        if "://" not in target and not _is_like_host(target) or not typed_url(target):
            raise UserError(f"{target} is neither a file, a folder nor an http or https URL.")
        arguments.pop("path", None)
        return SiteSpider, {**arguments, "url": target}


def _is_like_host(target: str) -> bool:
    """As against a mistyped path, which should not be looked up in DNS."""
    from ..inputs.plaintext import find_urls

    return any(find_urls([target]))


def _check_writable(output: Path, target: str) -> None:
    if output.exists() and os.path.exists(target) and output.samefile(target):
        raise UserError(f"The output {output} is the file to check.")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.open("ab").close()
    except OSError as error:
        raise UserError(f"The output {output} cannot be written: {error.strerror}.") from None


def _outcome_of(crawl: "Crawl") -> "Outcome":
    from ..crawl.site import SiteCrawl
    from ..reports.gate.formats import Outcome
    from ..reports.gate.places import failures_in

    result, file = crawl.result, crawl.arguments.file
    folder = crawl.site_folder if isinstance(crawl, SiteCrawl) else None

    def file_of(url: str) -> str | None:
        found = folder.file_for(url) if folder and folder.serves(url) else None
        return found if found and os.path.isfile(found) else None

    findings, objections = result.verdict or ([], [])
    listing = file if file and os.path.isfile(file) else None
    objections = [*filter(None, [result.failure]), *objections]
    failures = failures_in(findings, file_of, listing)
    if folder and folder.documents:  # their links are to files, and the host is made up
        failures = [each._replace(url=folder.as_path(each.url)) for each in failures]
    return Outcome(failures, objections, result.audit)


def _joined(lines: Any) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
