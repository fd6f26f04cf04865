"""A crawl as four tables: pages, links, images and findings."""
from collections import Counter
from pathlib import Path
from typing import Any, Iterator, get_type_hints

from ..arguments import COLUMN_PREFIX
from ..items import OUTCOMES, Image, Link, Row, Text
from ..storage.columns import Column, Table, page_columns, without_none
from ..storage.files import replacing
from ..storage.parquet import load_pyarrow, write_parquet
from ..storage.tables import AUDIT_WORKBOOK, write_csv
from ..storage.workbook import Workbook
from .audit import Audit
from .census import Census

_TABLES = "findings", "pages", "links", "images"
_OF_SUMMARY = [
    Column("section", str),
    Column("name", str),
    Column("count", int),
    Column("note", Text),
]
_SCORES = Column("inlinks", int), Column("link_score", float)
_OF_TARGET = Column("outcome", str), Column("status", int), Column("size", int)
_OF_FINDINGS = {
    **dict.fromkeys(("finding", "severity", "url"), str),
    **{"detail": Text, "found_on": str, "anchor_text": Text},
}


def table_of(audit: Audit, name: str) -> Table:
    """`pages`, `links`, `images` or `findings`. Its lines are read from disk, and only once."""
    if name == "pages":
        return _pages(audit.census)
    if name == "findings":
        return Table([Column(*each) for each in _OF_FINDINGS.items()], _findings(audit))
    entry = get_type_hints({"links": Link, "images": Image}[name], include_extras=True)
    own = [Column(key, without_none(hint)) for key, hint in entry.items()]
    lines = _references(audit.census, name, list(entry))
    return Table([Column("page", str), *own, *_OF_TARGET], lines)


def check_format(format: str) -> None:
    """Raises UserError if the tables could not be written at the end of the crawl."""
    if format == "parquet":
        load_pyarrow()


def write_tables(audit: Audit, folder: Path, format: str) -> None:
    if format == "csv":  # findings.csv is in every crawl folder
        for name in ("pages", "links", "images"):
            write_csv(folder / f"{name}.csv", table_of(audit, name))
    elif format == "parquet":
        for name in _TABLES:
            write_parquet(folder / f"{name}.parquet", table_of(audit, name))
    elif format == "xlsx":
        with replacing(folder / AUDIT_WORKBOOK) as draft, draft.open("wb") as file:
            book = Workbook()
            book.add_table("summary", _summary(audit))
            for name in _TABLES:
                book.add_table(name, table_of(audit, name))
            book.save(file)


def _summary(audit: Audit) -> Table:
    record, rows = audit.census.record or {}, audit.census.rows.values()
    source = (record.get("arguments", {}).get(name) for name in ("url", "file", "path", "sitemap"))
    outcomes = Counter(row.outcome for row in rows)
    lines: list[tuple[Any, ...]] = [
        ("crawl", "source", None, next(filter(None, source), audit.rows_path.name)),
        ("crawl", "started", None, record.get("started_at")),
        ("crawl", "URLs", len(rows), None),
        ("crawl", "pages", len(audit.census.pages), None),
        *(("coverage", "not checked", None, gap) for gap in audit.coverage.gaps),
        *(("outcome", outcome, outcomes[outcome], None) for outcome in OUTCOMES),
    ]
    for findings, section in (audit.findings, None), (audit.ignored, "ignored"):
        for each in findings:
            note = f"{each.kind.title}. {each.kind.advice}"
            lines.append((section or each.kind.severity, each.kind.code, len(each.cases), note))
    return Table(_OF_SUMMARY, lines)


def _pages(census: Census) -> Table:
    columns = page_columns(_extra_fields(census), _SCORES)
    inlinks, scores = census.inlinks, census.link_scores

    def line_of(row: Row) -> tuple[Any, ...]:
        values = {"inlinks": inlinks[row.url], "link_score": scores.get(row.url)}
        values.update(row.with_columns())
        return tuple(values.get(column.name) for column in columns)

    return Table(columns, map(line_of, _latest_rows(census)))


def _references(census: Census, field: str, keys: list[str]) -> Iterator[tuple[Any, ...]]:
    for row in _latest_rows(census):
        for entry in getattr(row, field) or ():
            target = census.rows.get(entry["url"])
            answer = (target.outcome, target.status, target.size) if target else (None,) * 3
            yield (row.url, *map(entry.get, keys), *answer)


def _findings(audit: Audit) -> Iterator[tuple[Any, ...]]:
    for finding in audit.findings:
        for case in finding.cases:
            for source in case.sources or [(None, None)]:
                yield (finding.kind.code, finding.kind.severity, case.url, case.detail, *source)


def _latest_rows(census: Census) -> Iterator[Row]:
    """`-o` may have added a later crawl's row for a URL to a feed, and then that one counts."""
    if census.record:
        return iter(census.read_rows())
    lines = {row.url: line for line, row in enumerate(census.read_rows())}
    return (row for line, row in enumerate(census.read_rows()) if lines.get(row.url) == line)


def _extra_fields(census: Census) -> dict[str, str]:
    """The names and types of the user's own columns."""
    if record := census.record:
        if "extra_fields" in record:
            return dict(record["extra_fields"])
        names = (name for name in record["arguments"] if name.startswith(COLUMN_PREFIX))
        return {name.removeprefix(COLUMN_PREFIX): "text" for name in names}
    kinds = {list: "texts", bool: "bool", int: "int", float: "float"}
    seen: dict[str, set[str]] = {}
    for row in census.read_rows():  # a bare feed declares nothing
        for name, value in (row.extra or {}).items():
            seen.setdefault(name, set())
            if value is not None:
                seen[name].add(kinds.get(type(value), "text"))
    return {
        name: "float" if each == {"int", "float"} else each.pop() if len(each) == 1 else "text"
        for name, each in seen.items()
    }
