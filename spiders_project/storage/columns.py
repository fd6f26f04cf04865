"""The typed columns of a table of rows, which follow from the declaration of the fields."""
from types import UnionType
from typing import Any, Iterable, Mapping, NamedTuple, Sequence, Union, get_args, get_origin

from ..items import EXTRA_TYPES, FIELDS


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
