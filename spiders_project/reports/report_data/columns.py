"""The table's columns, each a list with a value for every row."""
from operator import attrgetter
from typing import Any, Callable, NamedTuple

from ...items import Row
from ..census import Census
from .parts import Parts

_LONGEST_TEXT = 1000
_NUMERIC = ({int}, {float}, {int, float})

Described = dict[str, str]  # a column's name, label, type and part


class Column(NamedTuple):
    name: str
    label: str
    type: str = "text"  # or `word` (which is never wrapped), `number`, `flag` or `url`


# The filters and the overview's links depend on these, so they are kept whatever their size.
_ESSENTIAL = (
    Column("url", "URL", "url"),
    Column("outcome", "Outcome", "word"),
    Column("result", "Status", "word"),
    Column("content_type", "Type", "word"),
    Column("page", "HTML page", "flag"),
    Column("indexability", "Indexability", "word"),
    Column("depth", "Depth", "number"),
    Column("inlinks", "Inlinks", "number"),
    Column("elapsed_ms", "Time (ms)", "number"),
    Column("encoding", "Encoding", "word"),
    Column("referrer", "Referrer", "url"),
    Column("final_url", "Final URL", "url"),
)
_OTHERS = (
    Column("title", "Title"),
    Column("detail", "Reason"),
    Column("link_score", "Link score", "number"),
    Column("size", "Bytes", "number"),
    Column("word_count", "Words", "number"),
    Column("canonical", "Canonical", "url"),
    Column("robots", "Robots", "word"),
    Column("lang", "Language", "word"),
    Column("internal", "Internal", "flag"),
    Column("in_sitemap", "In sitemap", "flag"),
    Column("status", "First status", "number"),
    Column("final_status", "Final status", "number"),
    Column("method", "Method", "word"),
    Column("expected_url", "Expected URL", "url"),
    Column("declared_encoding", "Declared encoding", "word"),
    Column("content_encoding", "Compression", "word"),
    Column("server", "Server", "word"),
    Column("last_modified", "Last modified", "word"),
    Column("fetched_at", "Fetched", "word"),
    Column("certificate_expires", "Certificate expires", "word"),
    Column("unchanged", "Unchanged", "flag"),
    Column("rendered", "Rendered", "flag"),
    Column("description", "Description"),
    Column("h1", "First h1"),
)


def add_columns(
    parts: Parts, census: Census, rows: list[Row], numbers: dict[str, int]
) -> list[Described]:
    """A column with no value in it is not listed."""
    derived: dict[str, Callable[[Row], Any]] = {
        "result": lambda row: row.cause or row.status and str(row.status),
        "page": attrgetter("is_page"),
        "inlinks": lambda row: census.inlinks[row.url],
        "link_score": lambda row: census.link_scores.get(row.url),
        "final_url": lambda row: None if row.final_url == row.url else row.final_url,
    }
    described = []
    for column in (*_ESSENTIAL, *_OTHERS):
        values = list(map(derived.get(column.name) or attrgetter(column.name), rows))
        if values.count(None) == len(values):
            continue
        if column.type == "url" and column.name != "url":
            values = list(map(numbers.get, values, values))  # a row's number, where there is one
        described += _add(parts, column, f"column/{column.name}", values)
    return described


def add_own_columns(parts: Parts, values_by_name: dict[str, list[Any]]) -> list[Described]:
    described = []
    for number, (name, values) in enumerate(values_by_name.items()):
        types = set(map(type, values)) - {type(None)}
        kind = "flag" if types == {bool} else "number" if types in _NUMERIC else "text"
        if kind == "text":
            values = list(map(_as_text, values))
        described += _add(parts, Column(f"column.{name}", name, kind), f"own/{number}", values)
    return described


def _add(parts: Parts, column: Column, part: str, values: list[Any]) -> list[Described]:
    if column.type == "text" and max(map(len, filter(None, values)), default=0) > _LONGEST_TEXT:
        values = [text and clipped(text) for text in values]
    if column in _ESSENTIAL:
        parts.add(part, values)
    elif not parts.offer(part, values, f"the column “{column.label}”"):
        return []
    return [{**column._asdict(), "part": part}]


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def _as_text(value: Any) -> str | None:
    if isinstance(value, list):
        return " | ".join(map(str, value)) or None
    return None if value is None else str(value)
