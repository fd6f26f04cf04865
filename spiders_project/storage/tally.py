"""Running totals of a crawl, for the progress line, the summary and the exit status."""
from collections import Counter

from ..items import OUTCOMES, Row

_BROKEN_SHOWN = 5


def counters_of(row: Row) -> list[str]:
    return [row.outcome, "pages"] if row.is_page else [row.outcome]


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter(dict.fromkeys((*OUTCOMES, "pages"), 0))
        self.first_broken: list[Row] = []
        self.first: Row | None = None
        self.earlier = 0  # rows from before this run

    @property
    def total(self) -> int:
        return sum(self.counts[outcome] for outcome in OUTCOMES)

    def add(self, row: Row) -> None:
        for name in counters_of(row):
            self.counts[name] += 1
        if row.outcome == "broken" and len(self.first_broken) < _BROKEN_SHOWN:
            self.first_broken.append(row)
        if self.first is None:
            self.first = row
