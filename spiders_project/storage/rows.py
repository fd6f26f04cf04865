"""Rows as JSON lines."""
import codecs
from pathlib import Path
from typing import Iterator

import orjson

from ..errors import UserError
from ..items import FIELD_NAMES, OUTCOMES, Row

_KNOWN = frozenset(FIELD_NAMES)


def json_line(row: Row) -> bytes:
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)


def row_from_json(text: bytes) -> Row:
    """Raises ValueError for anything but a row."""
    fields = orjson.loads(text)
    if not isinstance(fields, dict) or not isinstance(fields.get("url"), str):
        raise ValueError("it has no url")
    if fields.get("outcome") not in OUTCOMES:
        raise ValueError("it has no outcome")
    if not fields.keys() <= _KNOWN:
        fields = {name: fields[name] for name in fields.keys() & _KNOWN}
    return Row(**fields)


def read_rows(path: Path) -> Iterator[Row]:
    """Reads JSON lines, and the JSON feed, which has a row a line too."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            text = line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n[],")
            try:
                if text:
                    yield row_from_json(text)
            except ValueError as error:
                # The crawl is still running, or was killed.
                torn = number > 1 and not line.endswith(b"\n")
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
