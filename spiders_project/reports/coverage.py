"""What a crawl checked and what it did not, to be said beside every verdict."""
from typing import NamedTuple

from ..web.text import counted
from ..web.urls import origin_of
from .census import Census


class Coverage(NamedTuple):
    checked: int  # URLs that are known to work or to fail
    gaps: list[str]  # a sentence for each thing that was cut, skipped or unseen
    is_whole: bool  # whether the crawl ran to its end, and checked something


def coverage_of(census: Census) -> Coverage:
    record, gaps = census.record, []
    unknown = sum(row.outcome in ("blocked", "skipped") for row in census.rows.values())
    if record is None or record["spider"] == "replay":
        sites = {origin_of(row.url) for row in census.pages if row.internal} - {None}
        missing = sum(url not in census.rows and origin_of(url) in sites for url in census.inlinks)
        if missing:
            gaps.append(f"Linked URLs with no row: {missing:,}. The crawl was stopped or limited.")
    else:
        if not record["finished"]:
            gaps.append(
                "This crawl was stopped before it finished, so part of the site is missing."
            )
        for name in record["limited_by"]:
            gaps.append(f"This crawl was limited by {name}={record['arguments'].get(name)}.")
    if unknown:
        gaps.append(f"Nothing is known of {counted(unknown, 'URL')}, blocked or skipped.")
    checked = len(census.rows) - unknown
    return Coverage(checked, gaps, bool(checked) and (record is None or record["finished"]))
