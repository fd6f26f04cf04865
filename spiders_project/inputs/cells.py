"""Tables saved as text, whatever their separator."""
import csv
import logging
import re
from collections import Counter
from itertools import islice, pairwise
from typing import Collection, Iterable, Iterator, NamedTuple

from .sheets import Line, Sheet
from .source import Source
from .values import names_addresses, starts_as_url

logger = logging.getLogger(__name__)

ONE_COLUMN = "\x1f"  # a separator that text does not hold
_SEPARATORS = "\t;|,"  # the later, the more often it stands inside a cell
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*', re.I)  # Excel's first line
_MOST_LINES_IN_A_ROW = 500
_LONGEST_CELL = 4 * 1024**2


class _Fit(NamedTuple):
    """How well a separator makes a table of some lines. The fields are in order of weight."""

    urls_begin_cells: float
    is_named: bool  # a heading says which column has the URLs
    has_heading: bool
    evenness: float
    is_unspaced: bool  # in prose, a space follows a comma


def text_sheet(source: Source, is_table: bool, names: Collection[str]) -> Sheet | None:
    """None for a text that is no table. `is_table` is what its name or the arguments suggest."""
    first = source.first_lines
    declared = _NAMED_SEPARATOR.fullmatch(first[0])
    separator = declared[1] if declared else _separator(source, is_table, names)
    if separator is None:
        return None
    with_urls = [line for line in first if "://" in line and separator in line]
    is_spaced = bool(with_urls) and all(f"{separator} " in line for line in with_urls)
    is_spaced &= any(f'{separator} "' in line for line in first)
    return sheet_of(source, separator, is_spaced)


def sheet_of(source: Source, separator: str, is_spaced: bool = False) -> Sheet:
    def lines() -> Iterator[Line]:
        rows = records(source.whole_lines(), separator, is_spaced)
        return (Line(number, cells) for number, cells in enumerate(rows, 1))

    return Sheet("", lines, separator)


def records(lines: Iterable[str], separator: str, is_spaced: bool = False) -> Iterator[list[str]]:
    """A quoted cell may span lines, but a stray quote does not swallow the rows after it."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    unread = (line.replace("\0", "\ufffd") for line in lines)
    put_back: list[str] = []
    taken: list[str] = []

    def supply() -> Iterator[str]:
        while len(taken) < _MOST_LINES_IN_A_ROW:
            if not (line := put_back.pop() if put_back else next(unread, "")):
                return
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                supply(), delimiter=separator, strict=True, skipinitialspace=is_spaced
            ):
                yield cells
                taken.clear()
            return
        except csv.Error:
            yield _cells_of_odd_line(taken[0].rstrip("\r\n"), separator)
            put_back += reversed(taken[1:])
            taken.clear()


def _cells_of_odd_line(line: str, separator: str) -> list[str]:
    if line.count('"') % 2 or len(line) > _LONGEST_CELL:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator))


def _separator(source: Source, is_table: bool, names: Collection[str]) -> str | None:
    lines = [line + "\n" for line in source.first_lines]
    fits = {}
    for separator in _SEPARATORS:
        rows = [row for row in islice(records(lines, separator), 100) if "".join(row).strip()]
        if rows and (fit := _fit(rows, separator, is_table, names)):
            fits[separator] = fit, rows
    if not fits:
        return None
    best = max(fits, key=lambda separator: fits[separator][0])
    fit, rows = fits[best]
    if best != "\t" and not fit.has_heading and not names and _could_be_list(rows):
        if any(cell.strip() for row in rows if _has_url(row) for cell in row[1:]):
            logger.warning(
                "%s is read as a table, so each URL ends at the first %r."
                " If every line is one URL, give the file a name that ends in .txt.",
                source.name,
                best,
            )
    return best


def _fit(
    rows: list[list[str]], separator: str, is_table: bool, names: Collection[str]
) -> _Fit | None:
    """None if the rows, so separated, are no table."""
    data = [row for row in rows if _has_url(row)] or rows[1:] or rows
    width, alike = Counter(map(len, data)).most_common(1)[0]
    split = sum(len(row) > 1 for row in data) / len(data)
    # Without URLs to go by, any row may be the heading.
    above = [row for row, below in pairwise(rows) if below in data and not _has_url(row)]
    headings = [row for row in above if len(row) >= max(width, 2)]
    named = [row for row in above if any(_is_name(cell, names) for cell in row)]
    fit = _Fit(
        sum(any(map(starts_as_url, row)) for row in data) / len(data),
        any(row in headings and not (row[1].startswith(" ") and split < 0.5) for row in named),
        bool(headings) and split > 0.5,
        alike / len(data) if width > 1 else 0,
        not any(cell.startswith(" ") for row in data for cell in row[1:]),
    )
    if not split and not fit.is_named:
        return None
    if separator == "\t":
        inside = sum("\t" in "\t".join(row).strip() for row in data) / len(data)
        is_likely = is_table or fit.is_named or inside > 0.5
    elif not is_table:
        has_columns = len(data) > 1 and fit.urls_begin_cells == 1 and not _could_be_list(data)
        is_regular = fit.evenness == 1 and (fit.has_heading or has_columns)
        is_likely = fit.is_unspaced and (fit.is_named or is_regular)
    elif _could_be_list(data) and not (fit.is_named or fit.has_heading):
        is_likely = fit.evenness == 1 and not named  # a lone heading stands over a lone column
    else:
        is_likely = True
    return fit if is_likely else None


def _has_url(row: list[str]) -> bool:
    return any("://" in cell or "www." in cell for cell in row)


def _is_name(cell: str, names: Collection[str]) -> bool:
    is_one_cell = not any(separator in cell for separator in _SEPARATORS)
    return cell.strip().casefold() in names or (is_one_cell and names_addresses(cell))


def _could_be_list(rows: list[list[str]]) -> bool:
    """Whether each row with a URL could as well be one URL with separators in it."""
    return all(
        starts_as_url(row[0])
        and not _has_url(row[1:])
        and not re.search(r"\s", "".join(row[1:]).rstrip())
        for row in rows
        if _has_url(row)
    )
