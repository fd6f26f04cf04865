"""The last step of a crawl folder: its findings, its tables, its report and its record."""
import os

from ..storage.folder import FINDINGS, REPORT, ROWS, CrawlFolder
from .audit import Audit, audit_of, write_findings
from .report_page import write_report
from .tables import write_tables

# The report holds every row in memory, and running out would leave the crawl unfinished.
_BYTES_A_ROW = 6000
_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
MOST_ROWS_REPORTED = min(2_000_000, _MEMORY // 2 // _BYTES_A_ROW)


def complete(folder: CrawlFolder, rows: int) -> Audit | None:
    """The record comes last, so a crawl counts as finished only once all its files are whole."""
    audit, table_format = None, folder.record["arguments"].get("format", "jsonl")
    try:
        for name in (REPORT, FINDINGS):  # an earlier run's would be out of date
            (folder.path / name).unlink(missing_ok=True)
        if (folder.path / ROWS).stat().st_size and (
            rows <= MOST_ROWS_REPORTED or table_format != "jsonl"
        ):
            audit = audit_of(folder.path / ROWS, folder.record)
            write_tables(audit, folder.path, table_format)
            write_findings(audit, folder.path / FINDINGS)
            write_report(audit, folder.path / REPORT)
        folder.write_record()
    finally:
        folder.close()
    return audit
