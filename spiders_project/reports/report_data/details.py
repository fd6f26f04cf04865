"""What the census drops of a row, and the report shows: headings, tags and users' own columns."""
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, Iterator

import orjson


def read_details(path: Path, numbers: dict[str, int]) -> tuple[list[bytes], dict[str, list[Any]]]:
    """The JSON that each row's own view needs, and the values of each of the user's columns."""
    details = [b"{}"] * len(numbers)
    own_values: dict[str, list[Any]] = defaultdict(lambda: [None] * len(numbers))
    for fields in _rows_without_links(path):
        number = numbers.get(fields["url"])
        if number is None:
            continue
        shown = {name: fields.get(name) for name in ("redirects", "hreflang", "social")}
        shown["headings"] = [(each["level"], each["text"]) for each in fields.get("headings") or ()]
        shown["types"] = [item.get("@type") for item in fields.get("structured_data") or ()]
        # The copy is there because orjson's own result keeps a kilobyte of spare room.
        details[number] = bytes(memoryview(orjson.dumps({n: v for n, v in shown.items() if v})))
        for name, value in (fields.get("extra") or {}).items():
            own_values[name][number] = value
    return details, own_values


def _rows_without_links(path: Path) -> Iterator[dict[str, Any]]:
    """Links are most of a row's JSON, so they are cut out unparsed wherever a row is as written."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            start = line.find(',"links":[{"url":')
            end = line.find('],"headings":', start) if start > 0 else -1
            text = line[:start] + line[end + 1 :] if end > 0 else line
            # The census has read the same lines, so only a bracket or a torn last line can fail.
            with suppress(orjson.JSONDecodeError):
                yield orjson.loads(text.strip("\ufeff \t\n[],"))
