"""The figures behind the report's bar charts."""
from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from ..items import OUTCOMES
from .census import Census

_MOST_BARS = 6
_TIME_LIMITS_MS = (100, 300, 1000, 3000)
_TIME_LABELS = ("under 0.1 s", "0.1–0.3 s", "0.3–1 s", "1–3 s", "over 3 s")


class Chart(NamedTuple):
    title: str
    bars: list[tuple[str, int]]


def charts_of(census: Census) -> list[Chart]:
    outcomes = Counter(row.outcome for row in census.rows.values())
    charts = [
        Chart("URLs by outcome", [(outcome, outcomes[outcome]) for outcome in OUTCOMES]),
        Chart("Pages by depth", _depths(census)),
        Chart("Pages by response time", _times(census)),
        Chart("Pages by encoding", _encodings(census)),
    ]
    return [chart for chart in charts if any(count for _, count in chart.bars)]


def _depths(census: Census) -> list[tuple[str, int]]:
    last = _MOST_BARS - 1
    depths = Counter(min(page.depth, last) for page in census.pages if page.depth is not None)
    labels = {0: "start", 1: "1 click", last: f"{last} or more"}
    bars = [(labels.get(depth, f"{depth} clicks"), depths[depth]) for depth in sorted(depths)]
    unlinked = len(census.pages) - sum(depths.values())
    return [*bars, ("sitemap only", unlinked)] if bars and unlinked else bars


def _times(census: Census) -> list[tuple[str, int]]:
    times = (page.elapsed_ms for page in census.pages if page.elapsed_ms is not None)
    counts = Counter(bisect_right(_TIME_LIMITS_MS, time) for time in times)
    return [(label, counts[index]) for index, label in enumerate(_TIME_LABELS)]


def _encodings(census: Census) -> list[tuple[str, int]]:
    ranked = Counter(page.encoding for page in census.pages if page.encoding).most_common()
    if len(ranked) <= _MOST_BARS:
        return ranked
    shown, rest = ranked[: _MOST_BARS - 1], ranked[_MOST_BARS - 1 :]
    return [*shown, (f"{len(rest)} others", sum(count for _, count in rest))]
