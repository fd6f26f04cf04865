"""Writes xlsx workbooks a row at a time, within Excel's limits. Text always stays text."""
import re
import shutil
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Iterator, Sequence

from ..items import Text, Time
from ..web.urls import origin_of
from .columns import Column, flattener
from .files import replacing
from .tables import within_cell_limit

MOST_ROWS = 1_048_576  # in a sheet
MOST_HYPERLINKS = 65_530  # in a sheet
_LINKED_COLUMNS = ("url", "found_on")
# Excel offers to repair a workbook with a hyperlink that is malformed or too long.
_LINKABLE = re.compile(r"(?=.{1,2079}\Z)https?://(?:[\w.~:/?@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})+", re.A)
_URL_COLUMNS = (*_LINKED_COLUMNS, "page", "final_url", "referrer", "canonical", "redirects")


class Workbook:
    """Rows wait in temporary files, so memory does not grow with them."""

    def __init__(self) -> None:
        import xlsxwriter  # slow to load

        self._folder = TemporaryDirectory()
        options = {"constant_memory": True, "tmpdir": self._folder.name, "use_zip64": True}
        self.book = xlsxwriter.Workbook(f"{self._folder.name}/book.xlsx", options)
        self.heading_style = self.book.add_format({"bold": True, "bg_color": "#E8ECF1"})
        self.time_style = self.book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._sheets: list[Sheet] = []

    def add_sheet(self, name: str, columns: Sequence[Column]) -> "Sheet":
        """With no columns, the sheet has no headings and takes lines of any length."""
        self._sheets.append(Sheet(self, name, columns))
        return self._sheets[-1]

    def save(self, file: IO[bytes]) -> None:
        """The file need not be seekable."""
        from xlsxwriter.exceptions import FileCreateError

        with self._folder:
            for sheet in self._sheets:
                sheet.add_filter()
            try:
                self.book.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError, such as a full disk
            with open(self.book.filename, "rb") as made:
                shutil.copyfileobj(made, file)


class Sheet:
    """A table, which goes on in `NAME 2` and further sheets when one is full."""

    def __init__(self, workbook: Workbook, name: str, columns: Sequence[Column]) -> None:
        self._workbook, self._name, self._columns = workbook, name, columns
        self._flat = flattener(columns) if columns else list
        self._writers = {
            index: self._write_time if column.type == Time else self._write_url
            for index, column in enumerate(columns)
            if column.type == Time or column.name in _LINKED_COLUMNS
        }
        self._parts = 0
        self._start_part()

    def add(self, line: Sequence[Any]) -> None:
        if self._row == MOST_ROWS:
            self.add_filter()
            self._start_part()
        for index, value in enumerate(self._flat(line)):
            if value is None or value == "":
                continue
            if isinstance(value, str):
                self._writers.get(index, self._write_text)(index, value)
            elif isinstance(value, bool):
                self._sheet.write_boolean(self._row, index, value)
            elif isinstance(value, int | float) and abs(value) < 1e15:
                self._sheet.write_number(self._row, index, value)
            else:  # Excel would round a longer number
                self._write_text(index, str(value))
        self._row += 1

    def add_filter(self) -> None:
        if self._columns:
            self._sheet.autofilter(0, 0, self._row - 1, len(self._columns) - 1)

    def _start_part(self) -> None:
        self._parts += 1
        name = self._name if self._parts == 1 else f"{self._name} {self._parts}"
        self._sheet = self._workbook.book.add_worksheet(name)
        self._row = self._hyperlinks = 0
        for index, column in enumerate(self._columns):
            self._sheet.set_column(index, index, _width_of(column))
            self._write_text(index, column.name, self._workbook.heading_style)
        if self._columns:
            self._sheet.freeze_panes(1, 0)
            self._row = 1

    def _write_text(self, index: int, text: str, *style: Any) -> None:
        text = within_cell_limit(text)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup
            self._sheet.write_rich_string(self._row, index, "<", "r", text[2:], *style)
        else:
            self._sheet.write_string(self._row, index, text, *style)

    def _write_url(self, index: int, url: str) -> None:
        has_room = self._hyperlinks < MOST_HYPERLINKS
        # XlsxWriter would drop `mailto:` from the cell's text, wherever it stands.
        if has_room and _LINKABLE.fullmatch(url) and origin_of(url) and "mailto:" not in url:
            self._hyperlinks += 1
            self._sheet.write_url(self._row, index, url)
        else:
            self._write_text(index, url)

    def _write_time(self, index: int, text: str) -> None:
        with suppress(ValueError):
            time = datetime.fromisoformat(text.removesuffix("Z"))
            if time.year > 1900 and not time.tzinfo:  # Excel has no earlier dates
                self._sheet.write_datetime(self._row, index, time, self._workbook.time_style)
                return
        self._write_text(index, text)


@contextmanager
def new_workbook(path: Path) -> Iterator[Workbook]:
    yield (book := Workbook())
    with replacing(path) as draft, draft.open("wb") as file:
        book.save(file)


def _width_of(column: Column) -> int:
    if column.name in _URL_COLUMNS:
        return 50
    if column.type == Text:
        return 40
    # A filter's button takes room beside the heading.
    return max(len(column.name) + 4, 20 if column.type in (str, Time) else 10)
