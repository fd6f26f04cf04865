"""`scrapy report`: the HTML audit of rows that are already on disk."""
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from ..errors import UserError
from ._shell import WITHOUT_SPIDERS, plain_errors


class Command(ScrapyCommand):
    default_settings = WITHOUT_SPIDERS

    def syntax(self) -> str:
        return "PATH [-o FILE]"

    def short_desc(self) -> str:
        return "Write the audit report of a crawl folder or a JSON lines file"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-o", "--output", metavar="FILE", help="default: report.html by the rows"
        )

    def run(self, args: list[str], opts: Namespace) -> None:
        from ..reports.audit import load_audit, write_findings
        from ..reports.report_page import write_report
        from ..storage.folder import FINDINGS, REPORT, ROWS, read_record

        if len(args) != 1:
            raise UsageError("Name one crawl folder or rows file.", print_help=False)
        with plain_errors(self):
            rows = Path(args[0], ROWS) if Path(args[0]).is_dir() else Path(args[0])
            report = Path(opts.output or rows.with_name(REPORT))
            if report.suffix.lower() not in (".html", ".htm"):
                raise UserError(
                    f"The report is HTML, so -o must end in .html, and {report} does not."
                )
            if read_record(report.parent) and not rows.samefile(report.with_name(ROWS)):
                raise UserError(
                    f"{report.parent} holds another crawl's {FINDINGS}. Use another -o."
                )
            audit = load_audit(rows)
            report.parent.mkdir(parents=True, exist_ok=True)
            write_findings(audit, report.with_name(FINDINGS))
            write_report(audit, report)
            print(f"Wrote {report} and {report.with_name(FINDINGS)}")
