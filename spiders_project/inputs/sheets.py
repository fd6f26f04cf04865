"""A table as every reader gives it, whatever its format."""
from typing import Any, Callable, Iterator, Mapping, NamedTuple, Sequence


class Line(NamedTuple):
    number: int  # from 1
    cells: Sequence[Any]
    links: Mapping[int, str] = {}  # the cells' hyperlinks, by column

    def text(self, column: int) -> str:
        cell = self.cells[column] if column < len(self.cells) else None
        return "" if cell is None else str(cell)


class Sheet(NamedTuple):
    name: str  # empty for a table that is saved as text
    lines: Callable[[], Iterator[Line]]  # from the first, empty ones too
    separator: str | None = None  # of a table that is saved as text
    part: str | None = None  # where a workbook keeps the sheet


def column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
