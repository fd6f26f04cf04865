"""A crawl's findings as a line for each URL, from its audit or from the table that it left."""
import csv
import re
from itertools import groupby
from operator import itemgetter
from typing import Iterator, NamedTuple, Sequence

from ... import __version__
from ...storage.folder import FINDINGS
from ..audit import Audit
from ..findings import SEVERITIES
from .crawls import Crawl

# An audit takes about 3 KB of memory a row. A smaller crawl is audited afresh, to be sure of it.
MOST_ROWS_AUDITED = 200_000
_HEADER = "\ufefffinding,severity,url,detail,found_on,"
_PAGE_COUNT = re.compile(r"^On [0-9,]+ pages(?:: |$)")


class Line(NamedTuple):
    url: str
    code: str
    severity: str
    detail: str
    found_on: str | None


def audited_lines(audit: Audit) -> Iterator[Line]:
    for finding in audit.findings + audit.ignored:
        for case in finding.cases:
            pages = case.sources.pages if case.sources else ()
            yield from _lines(
                finding.kind.code, finding.kind.severity, case.url, case.detail, pages
            )


def has_usable_table(crawl: Crawl) -> bool:
    """Whether the crawl is too large to audit again, and this version has written its findings."""
    table = crawl.rows.with_name(FINDINGS)
    if crawl.count <= MOST_ROWS_AUDITED or (crawl.record or {}).get("sitecensus") != __version__:
        return False
    if not table.is_file() or table.stat().st_mtime < crawl.rows.stat().st_mtime:
        return False
    with table.open("rb") as file:  # a spreadsheet may have saved it in another form
        return file.readline().startswith(_HEADER.encode())


def table_lines(crawl: Crawl) -> Iterator[Line]:
    with crawl.rows.with_name(FINDINGS).open(encoding="utf-8-sig", newline="") as file:
        columns = itemgetter("finding", "severity", "url", "detail")
        for (code, severity, url, detail), found in groupby(csv.DictReader(file), columns):
            pages = [each["found_on"] for each in found if each["found_on"]]
            yield from _lines(code, severity, url, detail, pages)


def _lines(code: str, severity: str, url: str, detail: str, pages: Sequence[str]) -> Iterator[Line]:
    if severity not in SEVERITIES:  # a ranking, such as the slowest pages, is no fault
        return
    if pages and pages[0] == url:  # a template's fault, which stands under one of its pages
        yield from (Line(page, code, severity, _PAGE_COUNT.sub("", detail), None) for page in pages)
    else:
        yield Line(url, code, severity, detail, min(pages, default=None))
