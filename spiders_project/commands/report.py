"""`scrapy report`: the HTML audit of rows that are already on disk."""
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scrapy.exceptions import UsageError

from ._shell import ReadingCommand, plain_errors


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "PATH [-o FILE] [--format csv|xlsx|parquet]"

    def short_desc(self) -> str:
        return "Write the audit report of a crawl folder or a JSON lines file"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-o", "--output", metavar="FILE", help="default: report.html by the rows"
        )
        parser.add_argument(
            "--format", choices=("csv", "xlsx", "parquet"), help="also write the tables beside it"
        )

    def run(self, args: list[str], opts: Namespace) -> None:
        from ..reports.audit import load_audit
        from ..reports.report_files import ReportFiles
        from ..reports.tables import check_format
        from ..storage.folder import REPORT, ROWS

        if len(args) != 1:
            raise UsageError("Name one crawl folder or rows file.", print_help=False)
        with plain_errors(self):
            if opts.format:
                check_format(opts.format)
            rows = Path(args[0], ROWS) if Path(args[0]).is_dir() else Path(args[0])
            files = ReportFiles(Path(opts.output or rows.with_name(REPORT)), rows)
            *others, last = map(str, files.write(load_audit(rows), opts.format))
            print(f"Wrote {', '.join(others)} and {last}")
