"""What a crawl checked and what it did not, to be said beside every verdict."""
from typing import Iterator, NamedTuple

from ..storage.tally import Tally
from ..web.text import counted
from ..web.urls import origin_of
from .census import Census
from .checks.anchors import anchor_census
from .gaps import gaps_in


class Coverage(NamedTuple):
    checked: int  # URLs that are known to work or to fail
    gaps: list[str]  # a sentence for each thing that was cut, skipped or unseen
    is_whole: bool  # whether the crawl ran to its end, and checked something


def coverage_of(census: Census) -> Coverage:
    record, tally = census.record, Tally()
    for row in census.rows.values():
        tally.add(row)
    gaps = list(gaps_in(record, tally))
    if record is None or record["spider"] == "replay":
        # Bare rows do not say how their crawl ended, but links without a row show it.
        sites = {origin_of(row.url) for row in census.pages if row.internal} - {None}
        missing = sum(url not in census.rows and origin_of(url) in sites for url in census.inlinks)
        if missing:
            gaps.append(
                f"Linked URLs of this site with no row: {missing:,}."
                " The crawl was stopped or limited, or their pages say nofollow."
            )
    if record is None or record["spider"] in ("site", "replay"):
        gaps += _anchor_gaps(census)
    checked = tally.total - tally.unknown.total()
    return Coverage(checked, gaps, bool(checked) and (record is None or record["finished"]))


def _anchor_gaps(census: Census) -> Iterator[str]:
    anchors = anchor_census(census)
    if census.record and census.record["arguments"].get("fragments") == "none":
        yield "Anchors were not checked."
    elif anchors.unread_pages:
        yield f"Not checked: the anchors in the links of {counted(anchors.unread_pages, 'page')}."
    if anchors.unknown:
        count = counted(anchors.unknown, "anchor")
        yield f"Not checked: {count} in pages that need scripts or were not read."
    if anchors.outside:
        count = counted(anchors.outside, "anchor")
        yield f"Not checked: {count} on other sites. -a fragments=all reads those."
