"""The findings of two crawls, made on equal terms so that only the site can set them apart.

Each crawl is audited without the URLs and the fields that the other knows nothing of. Otherwise a
duplicate title would count as fixed because the other page was never reached.
"""
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterator

from ...storage.folder import ROWS, Record
from ...storage.rows import json_line, read_rows
from ..audit import Audit, audit_of
from ..findings import SEVERITIES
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
_ONLY_IN = """
SELECT url, code, severity, detail, found_on FROM {side}_cases own
WHERE NOT is_ignored AND NOT EXISTS (
    SELECT 1 FROM {other}_cases WHERE code = own.code AND key = own.key
) AND {also} ORDER BY rowid
"""
_HAS_NOT_BROKEN = """NOT EXISTS (
    SELECT 1 FROM old JOIN new USING (key)
    WHERE old.url = own.url AND old.is_page AND new.outcome = 'broken'
    AND old.key NOT IN (SELECT old_key FROM pairs)
)"""
_PLAIN_RECORD = ("format_version", "spider", "arguments", "finished", "limited_by")


def finding_changes(database: sqlite3.Connection, old: Crawl, new: Crawl) -> Iterator[Change]:
    # One audit is let go before the next is made, since each holds all of its rows in memory.
    _store_cases(database, "old", old, new)
    _store_cases(database, "new", new, old)
    for url, code, severity, *rest in database.execute(
        _ONLY_IN.format(side="new", other="old", also="1")
    ):
        yield Change(severity, "new-finding", url, None, None, None, code, severity, *rest)
    for url, *rest in database.execute(
        _ONLY_IN.format(side="old", other="new", also=_HAS_NOT_BROKEN)
    ):
        yield Change("fixed", "fixed-finding", url, None, None, None, *rest)


def _store_cases(database: sqlite3.Connection, side: str, crawl: Crawl, other: Crawl) -> None:
    database.execute(
        f"CREATE TABLE {side}_cases"
        " (key, url, code, severity, detail, found_on, is_ignored, UNIQUE (code, key))"
    )
    with TemporaryDirectory() as scratch:
        audit = _equal_audit(database, side, crawl, other, Path(scratch, ROWS))
    insert = (
        f"INSERT OR IGNORE INTO {side}_cases"
        f" VALUES (without_tokens({_KEY[side]}), ?1, ?2, ?3, ?4, ?5, ?6)"
    )
    for is_ignored, findings in enumerate((audit.findings, audit.ignored) if audit else ()):
        for finding in findings:
            code, severity = finding.kind.code, finding.kind.severity
            if severity in SEVERITIES:  # a ranking, such as the slowest pages, is no fault
                cases = (
                    (case.url, code, severity, case.detail, first_page, is_ignored)
                    for case in finding.cases
                    for first_page in [min(case.sources.pages) if case.sources else None]
                )
                database.executemany(insert, cases)


def _equal_audit(
    database: sqlite3.Connection, side: str, crawl: Crawl, other: Crawl, scratch: Path
) -> Audit | None:
    left_out = {url for (url,) in database.execute(_NOT_SHARED[side])}
    blanks = dict.fromkeys(_unknown_to(other) - crawl.missing_fields)
    record = _equal_record(crawl, other)
    if not left_out and not blanks:
        is_made = crawl.audit and record == crawl.record
        return crawl.audit if is_made else audit_of(crawl.rows, record)
    with scratch.open("wb") as file:
        for row in read_rows(crawl.rows):
            if row.url not in left_out:
                vars(row).update(blanks)
                file.write(json_line(row))
    left_out.clear()
    return audit_of(scratch, record) if scratch.stat().st_size else None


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
