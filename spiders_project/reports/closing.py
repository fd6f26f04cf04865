"""The last step of a crawl folder: its tables, its report and its record."""
from ..items import now
from ..storage.folder import FINDINGS, REPORT, ROWS, CrawlFolder
from ..storage.tally import Tally
from .audit import audit_of, write_findings
from .report_page import write_report

# The report holds every row in memory, and running out would leave the crawl unfinished.
MOST_ROWS_REPORTED = 2_000_000


def complete(folder: CrawlFolder, finished: bool, limited_by: list[str], tally: Tally) -> None:
    """The record comes last, so a crawl counts as finished only once all its files are whole."""
    try:
        folder.record.update(
            finished=finished, limited_by=limited_by, counts=dict(tally.counts), ended_at=now()
        )
        folder.write_tables()
        if tally.total > MOST_ROWS_REPORTED:
            for name in (REPORT, FINDINGS):  # an earlier run's would be out of date
                (folder.path / name).unlink(missing_ok=True)
        elif (folder.path / ROWS).stat().st_size:
            audit = audit_of(folder.path / ROWS, folder.record)
            write_findings(audit, folder.path / FINDINGS)
            write_report(audit, folder.path / REPORT)
        folder.write_record()
    finally:
        folder.close()
