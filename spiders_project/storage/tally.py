"""Running totals of a crawl, for the progress line, the summary and the exit status."""
from collections import Counter

from ..items import OUTCOMES, Row

_BROKEN_SHOWN = 5


def counters_of(row: Row) -> list[str]:
    return [row.outcome, "pages"] if row.is_page else [row.outcome]


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter(dict.fromkeys((*OUTCOMES, "pages"), 0))
        self.unknown: Counter[tuple[str, str]] = Counter()  # blocked or skipped, by cause
        self.shells = 0  # pages that only scripts would fill
        self.incomplete = 0  # pages whose scripts asked for something in vain
        self.unrendered = 0  # pages whose rendering failed
        self.unchanged = 0
        self.filled_columns: set[str] = set()
        self.first_broken: list[Row] = []
        self.earlier = 0  # rows from before this run

    @property
    def total(self) -> int:
        return sum(self.counts[outcome] for outcome in OUTCOMES)

    def add(self, row: Row) -> None:
        for name in counters_of(row):
            self.counts[name] += 1
        if row.outcome in ("blocked", "skipped"):
            self.unknown[row.outcome, row.cause or ""] += 1
        elif row.outcome == "broken" and len(self.first_broken) < _BROKEN_SHOWN:
            self.first_broken.append(row)
        self.shells += bool(row.scripts and "not_run" in row.scripts)
        self.incomplete += bool(row.scripts and "not_loaded" in row.scripts)
        self.unrendered += bool(row.scripts and "failure" in row.scripts)
        self.unchanged += bool(row.unchanged)
        if row.extra:
            self.filled_columns.update(
                k for k, value in row.extra.items() if value not in (None, [])
            )
