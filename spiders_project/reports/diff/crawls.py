"""One of the two crawls: where it is, and the facts of its rows as a table on disk."""
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, NamedTuple

import orjson

from ...errors import UserError
from ...items import FIELD_NAMES, Row
from ...storage.folder import ROWS, Record, read_record
from ...storage.rows import read_rows
from ..audit import Audit
from .addresses import Sites

# Null in a row of the first release, and wherever a crawl was told not to look.
OPTIONAL_FIELDS = frozenset(("in_sitemap", *FIELD_NAMES[FIELD_NAMES.index("headings") :]))


class Facts(NamedTuple):
    """What is compared of a row."""

    url: str
    outcome: str
    status: int | None
    target: str | None  # where it redirects to
    title: str | None
    description: str | None
    canonical: str | None  # empty if it is the page itself
    indexability: str | None
    text_hash: str | None
    extra: bytes  # JSON
    # The rest explains a change, or tells whether there is one.
    detail: str | None
    word_count: int | None
    content_hash: str | None
    referrer: str | None
    in_sitemap: bool | None
    is_page: bool
    is_read: bool  # whether its links are known

    @classmethod
    def of(cls, row: Row) -> "Facts":
        return cls(
            row.url,
            row.outcome,
            row.status,
            None if row.final_url == row.url else row.final_url,
            row.title,
            row.description,
            "" if row.canonical == row.url else row.canonical,
            row.indexability,
            row.text_hash,
            orjson.dumps(row.extra or {}),
            row.detail,
            row.word_count,
            row.content_hash,
            row.referrer,
            row.in_sitemap,
            row.is_page,
            bool(row.content_hash or row.links),
        )


COMPARED = Facts._fields[1 : Facts._fields.index("detail")]


@dataclass
class Crawl:
    rows: Path
    record: Record | None  # crawl.json; None for a feed
    audit: Audit | None = None  # if it has been made already
    # These are filled by `load`.
    sites: Sites = field(default_factory=Sites)
    missing_fields: frozenset[str] = OPTIONAL_FIELDS  # those that no row has
    has_pages: bool = False
    count: int = 0

    @classmethod
    def at(cls, path: Path) -> "Crawl":
        rows = path / ROWS if path.is_dir() else path
        if not rows.is_file():
            problem = f"is not a crawl folder: it has no {ROWS}" if path.is_dir() else "is missing"
            raise UserError(f"{path} {problem}.")
        return cls(rows, read_record(rows.parent) if rows.name == ROWS else None)

    @property
    def name(self) -> str:
        return (self.rows.absolute().parent if self.rows.name == ROWS else self.rows).name

    @property
    def started_at(self) -> str | None:
        return self.record and self.record.get("started_at") or None

    @property
    def arguments(self) -> dict[str, str]:
        return dict(self.record["arguments"]) if self.record else {}

    @property
    def shortfall(self) -> str | None:
        """Why it may have missed any URL. A trap's cut shows in the rows themselves."""
        if self.record and not self.record["finished"]:
            return "did not finish"
        limits = (
            [name for name in self.record["limited_by"] if name != "trap"] if self.record else []
        )
        return f"was limited by {' and '.join(limits)}" if limits else None

    def lacks(self, name: str) -> bool:
        """Whether the crawl did not record a field that every page would have."""
        return self.has_pages and name in self.missing_fields

    def load(self, database: sqlite3.Connection, table: str) -> None:
        """Fills `table`, and `table_linked` with the URLs that are linked and have no row."""
        linked: set[str | None] = set()

        def facts() -> Iterator[Facts]:
            for row in read_rows(self.rows):
                self.sites.add(row)
                self.has_pages |= row.is_page
                if found := [each for each in self.missing_fields if vars(row)[each] is not None]:
                    self.missing_fields = self.missing_fields.difference(found)
                linked.update([link["url"] for link in row.links or ()], (row.final_url,))
                linked.update([image["url"] for image in row.images or ()], (row.canonical,))
                yield Facts.of(row)

        columns, marks = ", ".join(Facts._fields), ", ".join("?" * len(Facts._fields))
        database.execute(f"CREATE TABLE {table} ({columns}, key, UNIQUE (url))")
        try:
            # `-o` may have added a later crawl's row, which then counts.
            database.executemany(f"REPLACE INTO {table} ({columns}) VALUES ({marks})", facts())
        except (KeyError, TypeError, OverflowError):
            raise UserError(f"{self.rows} holds a row that Sitecensus did not write.") from None
        for (url,) in database.execute(f"SELECT url FROM {table}"):
            linked.discard(url)
            self.count += 1
        if not self.count:
            raise UserError(f"{self.rows} holds no rows.")
        database.execute(f"CREATE TABLE {table}_linked (url)")
        database.executemany(f"INSERT INTO {table}_linked VALUES (?)", zip(linked - {None}))
