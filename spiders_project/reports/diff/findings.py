"""The findings of two crawls, made on equal terms so that only the site can set them apart.

Each crawl is audited without the URLs and the fields that the other knows nothing of. Otherwise a
duplicate title would count as fixed because the other page was never reached.
"""
import sqlite3
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Iterable, Iterator

from ...storage.folder import Record
from ...storage.rows import json_line, read_rows
from ..audit import audit_of, ignore_rule
from .cases import Line, audited_lines, has_usable_table, table_lines
from .changes import Change
from .crawls import Crawl

_NOT_SHARED = {
    "old": """SELECT url FROM old WHERE key IN old_unseen
        UNION SELECT old.url FROM new JOIN old USING (key)
        WHERE new.outcome IN ('blocked', 'skipped')
        AND old.outcome NOT IN ('blocked', 'skipped')""",
    "new": "SELECT url FROM new WHERE key IN new_unseen",
}
# A moved page takes its findings along.
_KEY = {
    "old": "coalesce((SELECT new_key FROM pairs WHERE old_key = key_of(?1)), key_of(?1))",
    "new": "key_of(?1)",
}
_COLUMNS = ", ".join(Line._fields)
_ONLY_IN = """
SELECT {columns} FROM {side}_cases own
WHERE NOT EXISTS (
    SELECT 1 FROM {other}_cases WHERE code = own.code AND key = own.key
) AND {also} ORDER BY rowid
"""
# A page that broke or was hidden from search engines is no longer judged, which mends nothing.
_IS_STILL_JUDGED = """NOT EXISTS (
    SELECT 1 FROM old JOIN new USING (key)
    WHERE old.url = own.url AND old.is_page AND (
        new.outcome = 'broken' OR new.indexability = 'noindex' AND old.indexability = 'indexable'
    ) AND old.key NOT IN (SELECT old_key FROM pairs)
)"""
_PLAIN_RECORD = ("format_version", "spider", "arguments", "finished", "limited_by")


def finding_changes(database: sqlite3.Connection, old: Crawl, new: Crawl) -> Iterator[Change]:
    # One audit is let go before the next is made, since each holds all of its rows in memory.
    for side, crawl, other in ("old", old, new), ("new", new, old):
        database.execute(f"CREATE TABLE {side}_cases (key, {_COLUMNS}, UNIQUE (code, key))")
        database.executemany(
            f"INSERT OR IGNORE INTO {side}_cases"
            f" VALUES (without_tokens({_KEY[side]}), ?1, ?2, ?3, ?4, ?5)",
            _equal_lines(database, side, crawl, other),
        )
    ignores = [each.arguments.get("ignore", "") for each in (old, new)]
    rules = [ignore_rule(written) for each in ignores for written in each.splitlines()]
    for side, opposite, also in ("new", "old", "1"), ("old", "new", _IS_STILL_JUDGED):
        query = _ONLY_IN.format(columns=_COLUMNS, side=side, other=opposite, also=also)
        for url, code, severity, *rest in database.execute(query):
            if not any(only in (None, code) and pattern.search(url) for only, pattern in rules):
                kind = (severity, "new-finding") if side == "new" else ("fixed", "fixed-finding")
                yield Change(*kind, url, None, None, None, code, severity, *rest)


def _equal_lines(
    database: sqlite3.Connection, side: str, crawl: Crawl, other: Crawl
) -> Iterable[Line]:
    left_out = {url for (url,) in database.execute(_NOT_SHARED[side])}
    blanks = dict.fromkeys(_unknown_to(other) - crawl.missing_fields)
    record = _equal_record(crawl, other)
    if not left_out and not blanks:
        if record == crawl.record and crawl.audit:
            return audited_lines(crawl.audit)
        if record == crawl.record and has_usable_table(crawl):
            return table_lines(crawl)
        return audited_lines(audit_of(crawl.rows, record))
    with NamedTemporaryFile() as scratch:
        for row in read_rows(crawl.rows):
            if row.url not in left_out:
                vars(row).update(blanks)
                scratch.write(json_line(row))
        left_out.clear()
        scratch.flush()
        return audited_lines(audit_of(Path(scratch.name), record)) if scratch.tell() else ()


def _unknown_to(crawl: Crawl) -> frozenset[str]:
    """Most fields may be null on every page of a site, so a null alone does not mean unknown."""
    if crawl.lacks("word_count"):
        return crawl.missing_fields
    anchors = {"anchors", "fragment_links"} if crawl.lacks("anchors") else set()
    return crawl.missing_fields & {"in_sitemap", *anchors}


def _equal_record(crawl: Crawl, other: Crawl) -> Record | None:
    """Some checks heed the crawl's limits, or evidence that only crawl.json keeps."""
    if crawl.record is None:
        return None
    record, theirs = dict(crawl.record), other.record or {}
    if not theirs or other.lacks("word_count"):
        record = {name: record[name] for name in record if name in theirs or name in _PLAIN_RECORD}
    record["finished"] = record["finished"] and theirs.get("finished", True)
    record["limited_by"] = [*dict.fromkeys(record["limited_by"] + theirs.get("limited_by", []))]
    shared = {name: other.arguments[name] for name in other.arguments.keys() & {"audit"}}
    return {**record, "arguments": {**shared, **crawl.arguments}}
