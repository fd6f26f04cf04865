"""Two crawls joined on disk, and the changes between them in their order."""
import sqlite3
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Iterator

import orjson

from ...arguments import COLUMN_PREFIX
from ...errors import UserError
from ...web.text import counted
from .addresses import Addresses
from .changes import GROUPS, Change, Summary, field_changes
from .crawls import COMPARED, Crawl, Facts
from .findings import finding_changes
from .matching import match

_BOTH = ", ".join(f"{side}.{name}" for side in ("old", "new") for name in Facts._fields)
_ROWS_THAT_MAY_DIFFER = f"""
SELECT {_BOTH}, 0 FROM new JOIN old USING (key)
WHERE ({" OR ".join(f"old.{name} IS NOT new.{name}" for name in COMPARED)})
    AND key NOT IN (SELECT old_key FROM pairs)
UNION ALL
SELECT {_BOTH}, is_move FROM pairs JOIN old ON old.key = old_key JOIN new ON new.key = new_key
"""
_ONLY_IN = """
SELECT url, title, {side}.referrer FROM {side}_only JOIN {side} USING (key)
ORDER BY NOT is_page, url
"""


class Comparison:
    def __init__(self, database: sqlite3.Connection, old: Crawl, new: Crawl) -> None:
        self._database, self.old, self.new = database, old, new
        old.load(database, "old")
        new.load(database, "new")
        self._addresses = Addresses(old.sites, new.sites)
        match(database, old, new, self._addresses)
        database.execute("CREATE TABLE changes (kind, finding, change)")
        changes = chain(self._row_changes(), finding_changes(database, old, new))
        database.executemany(
            "INSERT INTO changes VALUES (?, ?, ?)",
            ((each.group, each.finding, orjson.dumps(tuple(each))) for each in changes),
        )
        database.execute("CREATE INDEX changes_by_kind ON changes (kind, finding)")
        found = dict(database.execute("SELECT kind, count(*) FROM changes GROUP BY kind"))
        self.counts: dict[str, int] = {group: found[group] for group in GROUPS if group in found}

    @property
    def regressions(self) -> int:
        return sum(count for group, count in self.counts.items() if GROUPS[group].is_regression)

    def changes(self) -> Iterator[Change]:
        """All of them, regressions first."""
        return (change for group in self.counts for _, part in self.parts(group) for change in part)

    def parts(self, group: str) -> Iterator[tuple[int, Iterator[Change]]]:
        """A group's changes and their number: for each finding apart, or else all together."""
        counts = (
            "SELECT finding, count(*) FROM changes WHERE kind = ? GROUP BY 1 ORDER BY min(rowid)"
        )
        for finding, count in self._database.execute(counts, (group,)).fetchall():
            query = "SELECT change FROM changes WHERE kind = ? AND finding IS ? ORDER BY rowid"
            found = self._database.execute(query, (group, finding))
            yield count, (Change(*orjson.loads(change)) for (change,) in found)

    def notes(self) -> list[str]:
        """A sentence for each thing that was not compared."""
        notes = []
        if homes := self._addresses.homes:
            notes.append(f"{homes[0]} and {homes[1]} were compared by path.")
        for age, crawl, other in ("old", self.old, "new"), ("new", self.new, "old"):
            (unseen,) = self._database.execute(f"SELECT count(*) FROM {other}_unseen").fetchone()
            if unseen:
                why = f"{crawl.shortfall}, and " if crawl.shortfall else ""
                urls = counted(unseen, "URL")
                notes.append(f"The {age} crawl {why}never reached {urls}, not compared here.")
            elif crawl.shortfall:
                notes.append(f"The {age} crawl {crawl.shortfall}.")
            if crawl.lacks("word_count"):
                notes.append(
                    f"The {age} crawl lacks the audit's facts,"
                    " so content and the findings that need them were not compared."
                )
        for name in self._redefined_columns():
            notes.append(f"The column {name} was not compared: the crawls do not define it alike.")
        return notes

    def summary(self, most: int) -> Summary:
        counts = {GROUPS[group].title: count for group, count in self.counts.items()}
        first = [
            {**change.plain(), "group": GROUPS[change.group].title}
            for change in islice(self.changes(), most)
        ]
        old = self.old
        return Summary(old.name, old.started_at, counts, self.regressions, first, self.notes())

    def _redefined_columns(self) -> list[str]:
        old, new = self.old.arguments, self.new.arguments
        differing = {name for name, _ in old.items() ^ new.items()} if old and new else set()
        prefix = COLUMN_PREFIX
        return sorted(name.removeprefix(prefix) for name in differing if name.startswith(prefix))

    def _row_changes(self) -> Iterator[Change]:
        for side, change in ("old", "removed"), ("new", "added"):
            for url, title, referrer in self._database.execute(_ONLY_IN.format(side=side)):
                yield Change(change, change, url, detail=title, found_on=referrer)
        width, not_compared = len(Facts._fields), self._redefined_columns()
        in_order = f"{_ROWS_THAT_MAY_DIFFER} ORDER BY {width + 1}"
        for *values, is_move in self._database.execute(in_order):
            old, new = Facts(*values[:width]), Facts(*values[width:])
            if is_move:
                yield Change("moved", "moved", new.url, "url", old.url, new.url)
            yield from field_changes(old, new, self._addresses, not_compared)


@contextmanager
def compare(old: Crawl, new: Crawl) -> Iterator[Comparison]:
    try:
        with closing(sqlite3.connect("")) as database:  # a temporary file
            database.execute("PRAGMA journal_mode = OFF")
            yield Comparison(database, old, new)
    except sqlite3.OperationalError as error:
        raise UserError(f"The crawls could not be joined in a temporary file: {error}.") from None
