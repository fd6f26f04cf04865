"""Brings every field that is declared as Text to one form, whatever encoding its page had."""
from itertools import chain
from operator import itemgetter
from typing import Any, Callable, get_args, get_origin, get_type_hints, is_typeddict

from ..items import FIELDS, Text
from ..web.text import has_normal_characters, normalise

_Normaliser = Callable[[Any], Any]


def normalise_fields(fields: dict[str, Any]) -> None:
    for name in filter(fields.get, _NORMALISERS):
        fields[name] = _NORMALISERS[name](fields[name])


def _normaliser_of(kind: Any) -> _Normaliser | None:
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if kind == Text:
        return normalise
    if kind == dict[str, Text] or kind == dict[str, Any]:
        return _values
    if get_origin(kind) is list and is_typeddict(entry := get_args(kind)[0]):
        hints = get_type_hints(entry, include_extras=True)
        if names := [name for name in hints if _normaliser_of(hints[name])]:
            return lambda entries: _entries(entries, names, "url" in hints)
    return None


def _values(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _values(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_values(each) for each in value]
    return normalise(value) if isinstance(value, str) else value


def _entries(entries: list[Any], names: list[str], are_distinct: bool) -> list[Any]:
    # Extraction has dealt with white space, so one look at all the text is usually enough.
    texts = chain.from_iterable(map(itemgetter(name), entries) for name in names)
    if has_normal_characters(" ".join(filter(None, texts))):
        return entries
    entries = [{**each, **{name: _values(each[name]) for name in names}} for each in entries]
    if are_distinct:  # those that only now prove identical are kept once
        return list({tuple(entry.values()): entry for entry in entries}.values())
    return entries


_NORMALISERS = {field.name: found for field in FIELDS if (found := _normaliser_of(field.type))}
