"""A copy of the user's table, with the results beside each row."""
import csv
import gc
import sys
from itertools import count
from pathlib import Path
from typing import Any, Iterable, Iterator, NamedTuple

from ..arguments import Arguments
from ..inputs.cells import ONE_COLUMN
from ..inputs.layout import Layout
from ..inputs.sheets import Line
from ..inputs.source import open_source
from ..inputs.url_list import WORKBOOKS, table_layouts
from ..items import Row
from ..storage.files import replacing
from ..storage.tables import text_cell
from ..storage.workbook import new_workbook
from .checks.redirect_map import ends_at

_WIDTHS = dict(outcome=12, status=9, final_url=50, title=40, reason=16, detail=40, as_expected=14)
_WORST_FIRST = ("broken", "unchecked", "blocked", "skipped", "redirect", "ok")


class Result(NamedTuple):
    outcome: str
    status: int | None = None
    final_url: str | None = None
    title: str | None = None
    reason: str | None = None
    detail: str | None = None


_UNCHECKED = Result("unchecked", detail="The crawl ended before it came to this URL.")
_EXCLUDED = Result("unchecked", reason="excluded", detail="The argument exclude leaves it out.")
_OTHER_SCHEME = Result("unchecked", detail="Only http and https URLs are checked.")


class _Annotation:
    """The new cells of one sheet."""

    def __init__(self, layout: Layout, results: dict[str, Result], arguments: Arguments) -> None:
        self.layout, self._results, self._arguments = layout, results, arguments
        self.start = max(len(line.cells) for line in layout.sheet.lines())
        self.fields = [*Result._fields, *["as_expected"] * (layout.expected is not None)]
        taken = {str(cell).strip() for cell in layout.heading.cells} if layout.heading else set()
        self.names = [_free_name(field, taken) for field in self.fields]

    def lines(self) -> Iterator[tuple[Line, list[Any]]]:
        heading = self.layout.heading
        for line in self.layout.sheet.lines():
            is_heading = heading and line.number == heading.number
            yield line, self.names if is_heading else self._cells_for(line)

    def _cells_for(self, line: Line) -> list[Any]:
        urls = self.layout.urls_on(line)
        if not urls:
            is_empty = urls is None or not line.text(self.layout.url).strip()
            return [] if is_empty else list(_OTHER_SCHEME)
        # A cell may hold several URLs.
        url = min(urls, key=lambda each: _WORST_FIRST.index(self._result_of(each).outcome))
        result, wanted = self._result_of(url), self.layout.expected_on(line, url)
        if wanted is None or result.outcome == "unchecked":
            return list(result)
        ends_there = ends_at(Row(url, result.outcome, final_url=result.final_url), wanted)
        return [*result, ends_there and result.outcome != "broken"]

    def _result_of(self, url: str) -> Result:
        return self._results.get(url) or (
            _EXCLUDED if self._arguments.excludes(url) else _UNCHECKED
        )


def write_annotated(arguments: Arguments, rows: Iterable[Row]) -> None:
    _write(arguments, {row.url: _result_of(row) for row in rows})
    gc.collect()  # a workbook's strings are left in cycles, and the report needs the room


def _write(arguments: Arguments, results: dict[str, Result]) -> None:
    assert arguments.file and arguments.annotate
    path = Path(arguments.annotate)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_source(arguments.file, arguments.encoding) as source, replacing(path) as draft:
        sheets = [
            _Annotation(each, results, arguments) for each in table_layouts(source, arguments)
        ]
        if path.suffix.lower() not in WORKBOOKS:
            _write_text(draft, sheets[0], "\t" if path.suffix.lower() == ".tsv" else None)
        elif source.is_workbook:
            _write_copy(draft, sheets, source.file)
        else:
            _write_workbook(draft, sheets[0])


def _result_of(row: Row) -> Result:
    final_url = row.url if row.final_url == row.url else row.final_url  # one string, not two
    return Result(sys.intern(row.outcome), row.status, final_url, row.title, row.reason, row.detail)


def _free_name(name: str, taken: set[str]) -> str:
    """The user's own `title` keeps its heading."""
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in names if each not in taken)


def _padded(line: Line, width: int) -> list[Any]:
    return [*line.cells, *[None] * (width - len(line.cells))]


def _write_text(path: Path, sheet: _Annotation, separator: str | None) -> None:
    own = sheet.layout.sheet.separator
    separator = separator or (own if own and own != ONE_COLUMN else ",")
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        write_line = csv.writer(file, delimiter=separator).writerow
        for line, added in sheet.lines():
            # Only what was crawled is guarded: the user's own `-5` stays as it is.
            safe = [text_cell(cell) if isinstance(cell, str) else cell for cell in added]
            safe += [None] * (len(sheet.names) - len(safe))
            is_row = line.cells and (line.number, line.text(0).lower()) != (1, "sep=")
            write_line(_padded(line, sheet.start) + safe if is_row else line.cells)


def _write_workbook(path: Path, sheet: _Annotation) -> None:
    with new_workbook(path) as book:
        rows = book.add_sheet("list", [])
        for line, added in sheet.lines():
            rows.add(_padded(line, sheet.start) + added)


def _write_copy(path: Path, sheets: list[_Annotation], original: Any) -> None:
    from ..storage.workbook_copy import NewColumns, copy_workbook  # openpyxl is slow to load

    def columns_of(sheet: _Annotation) -> NewColumns:
        heading = sheet.layout.heading
        rows = ((line.number, added) for line, added in sheet.lines() if added)
        widths = [_WIDTHS[field] for field in sheet.fields]
        return NewColumns(sheet.start, sheet.names, widths, heading and heading.number, rows)

    with path.open("wb") as file:
        copy_workbook(
            original, file, {each.layout.sheet.part or "": columns_of(each) for each in sheets}
        )
