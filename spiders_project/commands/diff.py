"""`scrapy diff`: what changed between two crawls."""
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scrapy.exceptions import UsageError

from ..errors import UserError
from ..web.text import for_terminal
from ._shell import ReadingCommand, plain_errors


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "OLD NEW [--json] [-o FILE]"

    def short_desc(self) -> str:
        return "Show what changed between two crawl folders or JSON feeds"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print a JSON line for each change")
        parser.add_argument("-o", "--output", metavar="FILE", help="write an .html or .csv file")

    def run(self, args: list[str], opts: Namespace) -> None:
        from ..reports.diff import formats
        from ..reports.diff.comparison import compare
        from ..reports.diff.crawls import Crawl

        if len(args) != 2:
            raise UsageError("Name two crawls: the old one, then the new.", print_help=False)
        with plain_errors(self):
            old, new = (Crawl.at(Path(each)) for each in args)
            output = _checked(Path(opts.output)) if opts.output else None
            with compare(old, new) as comparison:
                if output:
                    is_table = output.suffix.lower() == ".csv"
                    (formats.write_csv if is_table else formats.write_html)(comparison, output)
                if opts.json:
                    for note in comparison.notes():
                        print(for_terminal(note), file=sys.stderr)
                    for change in comparison.changes():
                        print(json.dumps(change.plain(), ensure_ascii=False))
                else:
                    print(*formats.summary_lines(comparison), sep="\n")
                    if output:
                        print(f"\nWrote {output}")


def _checked(output: Path) -> Path:
    """Before the comparison, which may take minutes."""
    from ..storage.folder import FINDINGS, REPORT, read_record
    from ..storage.tables import TABLE_NAMES

    if output.suffix.lower() not in (".html", ".htm", ".csv"):
        raise UserError(
            f"-o must end in .html or .csv, and {output} does not. For JSON use --json."
        )
    if output.name in (REPORT, FINDINGS, *TABLE_NAMES) and read_record(output.parent):
        raise UserError(f"{output} belongs to the crawl in that folder. Use another name.")
    output.parent.mkdir(parents=True, exist_ok=True)
    return output
