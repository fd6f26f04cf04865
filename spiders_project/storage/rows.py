"""Rows as JSON lines."""
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterator, get_args, get_origin, get_type_hints

import orjson

from ..errors import UserError
from ..items import FIELD_NAMES, OUTCOMES, Row


def _classes_of(hint: Any) -> set[type]:
    choices = get_args(hint) if type(None) in get_args(hint) else [hint]
    return {get_origin(choice) or choice for choice in choices}


_CLASSES = {name: _classes_of(hint) for name, hint in get_type_hints(Row).items()}


def json_line(row: Row) -> bytes:
    return row.json(orjson.OPT_APPEND_NEWLINE)


def row_from_json(text: bytes | str) -> Row:
    """Raises ValueError for anything but a row."""
    fields = orjson.loads(text)
    if not isinstance(fields, dict) or not isinstance(fields.get("url"), str):
        raise ValueError("it has no url")
    if fields.get("outcome") not in OUTCOMES:
        raise ValueError("it has no outcome")
    if tuple(fields) == FIELD_NAMES and _are_right(*map(type, fields.values())):
        return Row(*fields.values())  # several times as quick as by name
    fields = {name: fields[name] for name in fields.keys() & _CLASSES}
    for name, value in fields.items():
        if type(value) not in _CLASSES[name]:
            # pandas writes whole numbers as 200.0 where a column has gaps.
            if not (type(value) is float and int in _CLASSES[name]):
                raise ValueError(f"its {name} cannot be {value!r:.40}")
            fields[name] = round(value)
    return Row(**fields)


@lru_cache(maxsize=1024)
def _are_right(*classes: type) -> bool:
    """Of all the fields, in order. A crawl's rows come in few shapes."""
    return all(each in _CLASSES[name] for name, each in zip(FIELD_NAMES, classes))


def split_row(line: bytes) -> tuple[bytes, bytes | None]:
    """A stored row's small fields and its bulky ones, each as JSON, without parsing either.

    A row that is not laid out as this release writes them comes back whole.
    """
    start, end = line.find(b',"links":'), line.rfind(b',"indexability":')
    if not 0 < start < end:
        return line, None
    return line[:start] + line[end:], b"{%s}" % line[start + 1 : end]


def read_rows(path: Path) -> Iterator[Row]:
    """Reads JSON lines, and the JSON feed, which has a row a line too."""
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            text = line.strip("\ufeff \t\n[],")
            try:
                if text:
                    yield row_from_json(text)
            except ValueError as error:
                # The crawl is still running, or was killed.
                torn = number > 1 and not line.endswith("\n")
                if not torn:
                    raise UserError(
                        f"Line {number} of {path} is not a row ({error})."
                        " Rows are read from UTF-8 JSON with one row a line."
                    ) from None


def keep_whole_lines(path: Path, most: int | None = None) -> int:
    """Cuts off a torn last line, and any lines past `most`. Returns how many are left."""
    count = size = 0
    with path.open("r+b") as file:
        for line in file:
            if not line.endswith(b"\n") or count == most:
                file.truncate(size)
                break
            count, size = count + 1, size + len(line)
    return count
