"""The typed columns of a table of rows, which follow from the declaration of the fields."""
from types import UnionType
from typing import (
    Any,
    Callable,
    Iterable,
    Mapping,
    NamedTuple,
    Sequence,
    Union,
    get_args,
    get_origin,
)

import orjson

from ..items import EXTRA_TYPES, FIELDS, Hop, Image, Link

AddLine = Callable[[Sequence[Any]], None]


class Column(NamedTuple):
    name: str
    type: Any  # as in `items.FIELDS`, less `None`: any value may be missing


class Table(NamedTuple):
    columns: list[Column]
    lines: Iterable[Sequence[Any]]


def without_none(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint


def page_columns(extra_fields: Mapping[str, str], more: Iterable[Column] = ()) -> list[Column]:
    """The fields, then `more`, then the user's own columns, which win where a name is shared."""
    declared = [
        Column(each.name, without_none(each.type)) for each in FIELDS if not each.is_evidence
    ]
    ours = [each for each in (*declared, *more) if each.name not in ("extra", *extra_fields)]
    return ours + [Column(name, EXTRA_TYPES[kind]) for name, kind in extra_fields.items()]


def as_text(value: Any) -> str:
    """Anything but text as JSON, which people and programs can both read."""
    return value if isinstance(value, str) else orjson.dumps(value, default=str).decode()


def _hops(hops: list[Hop]) -> str:
    return " ".join(f"{hop['status']} {hop['url']}" for hop in hops)


# Links and images have tables of their own.
_IN_ONE_CELL: dict[Any, Callable[[Any], Any]] = {
    list[Hop]: _hops,
    list[Link]: len,
    list[Image]: len,
}


def flattener(columns: Sequence[Column]) -> Callable[[Sequence[Any]], list[Any]]:
    """Gives a function that fits a line's values into cells, which cannot be nested."""
    ways = [_IN_ONE_CELL.get(column.type, _json_unless_empty) for column in columns]

    def flat(line: Sequence[Any]) -> list[Any]:
        return [way(value) if type(value) in _NESTED else value for way, value in zip(ways, line)]

    return flat


_NESTED = frozenset({list, dict, tuple})


def _json_unless_empty(value: Any) -> str | None:
    return as_text(value) if value else None
