"""A crawl as four tables: pages, links, images and findings."""
from collections import Counter
from contextlib import ExitStack
from itertools import chain
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, get_type_hints

from ..arguments import COLUMN_PREFIX
from ..items import FIELD_NAMES, OUTCOMES, Image, Link, Row, Text
from ..storage.columns import AddLine, Column, Table, page_columns, without_none
from ..storage.parquet import load_pyarrow, new_parquet
from ..storage.tables import AUDIT_WORKBOOK, new_csv
from ..storage.workbook import new_workbook
from .audit import Audit
from .census import Census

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


class _RowTable(NamedTuple):
    """A table that is made a row at a time."""

    columns: list[Column]
    lines_of: Callable[[Row], list[tuple[Any, ...]]]


def table_of(audit: Audit, name: str) -> Table:
    """`pages`, `links`, `images` or `findings`. Its lines are read from disk, and only once."""
    if name == "findings":
        return Table([Column(*each) for each in _OF_FINDINGS.items()], _findings(audit))
    columns, lines_of = _row_table(audit.census, name)
    return Table(columns, chain.from_iterable(map(lines_of, _latest_rows(audit.census))))


def check_format(format: str) -> None:
    """Raises UserError if the tables could not be written at the end of the crawl."""
    if format == "parquet":
        load_pyarrow()


def write_tables(audit: Audit, folder: Path, format: str) -> None:
    if format not in ("csv", "xlsx", "parquet"):
        return
    with ExitStack() as stack:

        def start(name: str, columns: list[Column]) -> AddLine:
            if format == "xlsx":
                return book.add_sheet(name, columns).add
            new = new_csv if format == "csv" else new_parquet
            return stack.enter_context(new(folder / f"{name}.{format}", columns))

        whole = {"findings": table_of(audit, "findings")}
        if format == "xlsx":
            book = stack.enter_context(new_workbook(folder / AUDIT_WORKBOOK))
            whole = {"summary": _summary(audit), **whole}
        # findings.csv is in every crawl folder.
        for name, table in whole.items() if format != "csv" else ():
            add = start(name, table.columns)
            for line in table.lines:
                add(line)
        # Reading the rows is much of the work, so these share one pass.
        tables = {name: _row_table(audit.census, name) for name in ("pages", "links", "images")}
        started = [(start(name, each.columns), each.lines_of) for name, each in tables.items()]
        for row in _latest_rows(audit.census):
            for add, lines_of in started:
                for line in lines_of(row):
                    add(line)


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


def _row_table(census: Census, name: str) -> _RowTable:
    return _pages(census) if name == "pages" else _references(census, name)


def _pages(census: Census) -> _RowTable:
    own = _extra_fields(census)
    columns = page_columns(own, _SCORES)
    names = [column.name for column in columns if column.name not in own]
    fields_of = attrgetter(*(name for name in names if name in FIELD_NAMES))
    scores: dict[str, Callable[[str], Any]] = {
        "inlinks": census.inlinks.__getitem__,
        "link_score": census.link_scores.get,
    }
    scorers = [scores[name] for name in names if name in scores]

    def lines_of(row: Row) -> list[tuple[Any, ...]]:
        extra = map((row.extra or {}).get, own)
        return [(*fields_of(row), *[score(row.url) for score in scorers], *extra)]

    return _RowTable(columns, lines_of)


def _references(census: Census, field: str) -> _RowTable:
    hints = get_type_hints({"links": Link, "images": Image}[field], include_extras=True)
    own = [Column(key, without_none(hint)) for key, hint in hints.items()]
    values_of, unknown = itemgetter(*hints), (None,) * len(_OF_TARGET)
    answer_of = attrgetter(*(column.name for column in _OF_TARGET))
    answers = {url: answer_of(row) for url, row in census.rows.items()}

    def lines_of(row: Row) -> list[tuple[Any, ...]]:
        page, entries = (row.url,), getattr(row, field) or ()
        return [page + values_of(each) + answers.get(each["url"], unknown) for each in entries]

    return _RowTable([Column("page", str), *own, *_OF_TARGET], lines_of)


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
