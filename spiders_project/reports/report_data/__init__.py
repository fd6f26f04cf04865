"""What the report's scripts read: the rows, findings and links, packed into the page."""
from typing import Any, NamedTuple

from ...items import Row
from ...web.text import counted
from ..audit import Audit
from .cases import Listed, add_case_texts, add_cases
from .columns import add_columns, add_own_columns
from .details import read_details
from .links import add_links
from .parts import Parts

MOST_URLS = 200_000
MOST_BYTES = 29_000_000  # of data, which leaves a megabyte for the page around it
_WORST_FIRST = {"broken": 0, "blocked": 1, "skipped": 2, "redirect": 3, "ok": 4}


class ReportData(NamedTuple):
    parts: dict[str, str]  # by name, in base64
    contents: dict[str, Any]  # what the scripts need to know before they unpack any part
    left_out: list[str]  # a sentence for each thing that did not fit


def report_data(audit: Audit, findings: list[Listed]) -> ReportData:
    """The parts are added in order of need, since the last may not fit."""
    census, parts = audit.census, Parts(MOST_BYTES)
    rows = _kept(list(census.rows.values()))
    numbers = {row.url: number for number, row in enumerate(rows)}
    details, own_values = read_details(audit.rows_path, numbers)

    keys = [(_WORST_FIRST[row.outcome], not row.internal, not row.is_page, row.url) for row in rows]
    parts.add_numbers("order", sorted(range(len(rows)), key=keys.__getitem__))
    source_texts = [add_cases(parts, finding, numbers) for finding in findings]
    columns = add_columns(parts, census, rows, numbers)
    for finding, texts in zip(findings, source_texts):
        add_case_texts(parts, finding, texts)
    columns += add_own_columns(parts, own_values)
    add_links(parts, census.graph, numbers)
    parts.offer_list("details", details, "some pages' headings and tags")

    left_out = []
    if missing := len(census.rows) - len(rows):
        left_out.append(
            f"This report lists {counted(len(rows), 'URL')}, those in trouble first, and leaves"
            f" out {missing:,}. The overview counts them all."
        )
    if parts.left_out:
        left_out.append(f"To stay under 30 MB, it leaves out {', '.join(parts.left_out)}.")
    contents = {
        "rows": len(rows),
        "columns": columns,
        "findings": [finding.contents() for finding in findings],
        "slices": parts.slice_lengths,
    }
    return ReportData(parts.packed, contents, left_out)


def _kept(rows: list[Row]) -> list[Row]:
    """The URLs in trouble, and then those that the crawl met first."""
    if len(rows) > MOST_URLS:
        rows.sort(key=lambda row: _WORST_FIRST[row.outcome])
    return rows[:MOST_URLS]
