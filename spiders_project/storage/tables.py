"""CSV that Excel and pandas open correctly, and in which crawled text stays text."""
import csv
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Sequence

from .columns import AddLine, Column, flattener
from .files import replacing

AUDIT_WORKBOOK = "audit.xlsx"
TABLE_NAMES = (
    *("pages.csv", "links.csv", "images.csv", AUDIT_WORKBOOK),
    *("pages.parquet", "links.parquet", "images.parquet", "findings.parquet"),
)
LONGEST_CELL = 32_767  # in Excel
_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")

WriteLine = Callable[[Iterable[Any]], None]


def within_cell_limit(text: str) -> str:
    """Excel counts in UTF-16, where an emoji is two characters."""
    if 2 * len(text) <= LONGEST_CELL:
        return text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - 1)].decode("utf-16-le", "ignore") + "…"


def text_cell(text: str) -> str:
    """Crawled text as a CSV cell that a spreadsheet neither runs nor spills into the next row."""
    return within_cell_limit("'" + text if text[:1] in _FORMULA_STARTS else text)


def line_writer(file: Any, **dialect: Any) -> WriteLine:
    write = csv.writer(file, **dialect).writerow

    def write_line(cells: Iterable[Any]) -> None:
        write([text_cell(cell) if type(cell) is str else cell for cell in cells])

    return write_line


@contextmanager
def new_table(path: Path, header: Iterable[str]) -> Iterator[WriteLine]:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # without it Excel takes the file for a legacy encoding
        write_line = line_writer(file)
        write_line(header)
        yield write_line


@contextmanager
def new_csv(path: Path, columns: Sequence[Column]) -> Iterator[AddLine]:
    flat = flattener(columns)
    with new_table(path, [column.name for column in columns]) as write_line:
        yield lambda line: write_line(flat(line))
