"""The overview's numbers. Each comes with the filter that shows its rows in the table."""
from collections import Counter
from typing import Iterable, NamedTuple
from urllib.parse import urlencode

from ..items import OUTCOMES
from .census import Census

_MOST_BARS = 6
_DEPTHS = (("start", 0), ("1 click", 1), *((f"{n} clicks", n) for n in (2, 3, 4)), ("5 or more", 5))
_TIMES_MS = (
    ("under 0.1 s", 0),
    ("0.1–0.3 s", 100),
    ("0.3–1 s", 300),
    ("1–3 s", 1000),
    ("over 3 s", 3000),
)


class Count(NamedTuple):
    label: str
    number: int
    address: str  # of the table's view that has just these rows
    tone: str = ""


class Chart(NamedTuple):
    title: str
    bars: list[Count]


def table_address(**filters: str | list[str]) -> str:
    return f"#table?{urlencode(filters, doseq=True)}".rstrip("?")


def tiles_and_charts(census: Census) -> tuple[list[Count], list[Chart]]:
    counts = Counter(row.outcome for row in census.rows.values())
    outcomes = [Count(name, counts[name], table_address(outcome=name), name) for name in OUTCOMES]
    _, redirects, broken, *unknown = outcomes
    tiles = [
        Count("URLs", len(census.rows), table_address()),
        Count("pages", len(census.pages), table_address(page="true")),
        broken,
        redirects._replace(label="redirects"),
        *unknown,
    ]
    charts = [
        Chart("URLs by outcome", outcomes),
        Chart("Pages by depth", _depths(census)),
        Chart("Pages by response time", _bands(census, "elapsed_ms", _TIMES_MS)),
        Chart("Pages by encoding", _encodings(census)),
    ]
    return tiles, [chart for chart in charts if any(bar.number for bar in chart.bars)]


def _bands(census: Census, field: str, starts: Iterable[tuple[str, int]]) -> list[Count]:
    """Each band runs up to the next one's start."""
    values = Counter(getattr(page, field) for page in census.pages)
    del values[None]
    bars, end = [], ""
    for label, start in reversed(list(starts)):
        number = sum(values.pop(value) for value in list(values) if value >= start)
        bars.append(Count(label, number, table_address(page="true", **{field: f"{start}..{end}"})))
        end = str(start - 1)
    return bars[::-1]


def _depths(census: Census) -> list[Count]:
    bars = [bar for bar in _bands(census, "depth", _DEPTHS) if bar.number]
    unreached = len(census.pages) - sum(bar.number for bar in bars)
    if bars and unreached:
        bars.append(Count("no click path", unreached, table_address(page="true", depth="none")))
    return bars


def _encodings(census: Census) -> list[Count]:
    counts = Counter(page.encoding for page in census.pages if page.encoding)
    groups = [[name] for name, _ in counts.most_common()]
    if len(groups) > _MOST_BARS:
        groups[_MOST_BARS - 1 :] = [[name for name, in groups[_MOST_BARS - 1 :]]]
    return [
        Count(
            names[0] if len(names) == 1 else f"{len(names)} others",
            sum(counts[name] for name in names),
            table_address(page="true", encoding=names),
        )
        for names in groups
    ]
