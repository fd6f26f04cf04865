"""Finds a table's headings, and the columns that `url_column` and `expect` name."""
import logging
import re
import unicodedata
from collections import Counter
from typing import Iterator, NamedTuple

from ..arguments import Arguments
from ..errors import UserError
from ..web.text import for_terminal
from ..web.urls import origin_of, resolve
from .listed_url import listed_url
from .sheets import Line, Sheet, column_letters
from .values import (
    addresses_in,
    is_bare_address,
    is_one_url,
    names_addresses,
    starts_as_url,
    trimmed,
    urls_in,
)

logger = logging.getLogger(__name__)

_SAMPLED = 100  # a sheet's first lines, and as many with URLs
_LIKE_A_PATH = re.compile(r"/\S*|\S*(?::/|//)\S*")  # a mistyped URL is no heading
_LETTERS = re.compile("[A-Za-z]{1,3}")


class Layout(NamedTuple):
    """Where a sheet has its URLs."""

    sheet: Sheet
    heading: Line | None
    url: int
    expected: int | None

    def urls_on(self, line: Line) -> list[str] | None:
        """None for the headings and what stands above them."""
        if self.heading:
            is_repeat = _plain(line.text(self.url)) == _plain(self.heading.text(self.url))
            if line.number <= self.heading.number or is_repeat:
                return None
        urls = _link_in(line, self.url) or addresses_in(line.text(self.url))
        # The label of a link to a mail address or a file is no mistyped URL.
        return [
            url
            for url in urls
            if origin_of(url) or self.url not in line.links or starts_as_url(url)
        ]

    def expected_on(self, line: Line, url: str) -> str | None:
        """A path counts from `url`. What was written without a scheme starts with `//`."""
        if self.expected is None:
            return None
        text = next(iter(_link_in(line, self.expected)), trimmed(line.text(self.expected)))
        if text and is_bare_address(text) and (typed := listed_url(text)):
            return typed.removeprefix("http:")
        return (resolve(text, url if origin_of(url) else "") or text) if text else None


class Sample:
    """The top of a sheet, and what it shows of each column."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.lines: list[Line] = []
        self._url_columns: dict[int, set[int]] = {}  # by line
        self._widths: dict[int, int] = {}  # how many cells each line fills
        for line in sheet.lines():
            filled = _filled(line)
            if found := {column for column in filled if urls_in_cell(line, column)}:
                self._url_columns[line.number] = found
            if found or (filled and len(self.lines) < _SAMPLED):
                self.lines.append(line)
                self._widths[line.number] = len(filled)
            if len(self._url_columns) == _SAMPLED:
                break
        self.with_urls = sorted(set().union(*self._url_columns.values()))
        self._first_with_urls = min(self.with_urls, default=0)

    def address_columns(self) -> list[int]:
        """Those that are meant for URLs, unlike a column of notes with a URL here and there."""
        columns = []
        for column in self.with_urls:
            heading = self.heading_over(column)
            kinds = Counter(
                _is_address(line, column)
                for line in self.lines
                if line.text(column).strip() and line.number > (heading.number if heading else 0)
            )
            if kinds[True] > kinds[False] or (heading and names_addresses(heading.text(column))):
                columns.append(column)
        return columns

    def heading_over(self, column: int) -> Line | None:
        """The fullest line above the column's URLs: a title has fewer cells."""
        best, best_rank = None, (0, False)
        widest, has_begun = 0, False
        for line in self.lines[:_SAMPLED]:
            width = self._widths[line.number]
            if line.number in self._url_columns:
                has_begun |= column in self._url_columns[line.number]
            elif (text := trimmed(line.text(column))) and not _LIKE_A_PATH.fullmatch(text):
                rank = width, names_addresses(text)
                # Lines such as `Site: https://…` may stand above the headings.
                is_above = not has_begun or (rank[1] and width >= widest)
                if is_above and (rank > best_rank or (rank == best_rank and width == 1)):
                    best, best_rank = line, rank
            widest = max(widest, width)
        return best

    def headed(self, name: str) -> tuple[Line, int] | None:
        """The line and column of a heading."""
        matches = [
            (line, columns)
            for line in self.lines
            if (columns := [each for each in _filled(line) if _plain(line.text(each)) == name])
            # A cell that says `b` is no reason to doubt the letter B.
            and (len(name) > 2 or line == self.heading_over(self._first_with_urls))
        ]
        if not matches:
            return None
        line, columns = max(matches, key=lambda match: self._likeness_to_headings(match[0]))
        if len(columns) > 1:
            letters = " and ".join(map(column_letters, columns))
            raise UserError(f"The columns {letters} are both headed {name!r}. Name one by letter.")
        return line, columns[0]

    def _likeness_to_headings(self, line: Line) -> tuple[bool, int]:
        return line.number not in self._url_columns, self._widths[line.number]

    def lettered(self, name: str) -> int | None:
        width = max((len(line.cells) for line in self.lines), default=0)
        letters = map(column_letters, range(width))
        return next((index for index, each in enumerate(letters) if each == name.upper()), None)

    def describe(self, columns: list[int]) -> str:
        """Such as `A (Old), B (New)`."""
        heading = self.heading_over(self._first_with_urls)
        texts = (trimmed(heading.text(column))[:40] if heading else "" for column in columns)
        names = [
            column_letters(column) + (f" ({for_terminal(text)})" if text else "")
            for column, text in zip(columns, texts)
        ]
        listed = ", ".join(names[:30] + ["…"] * (len(names) > 30))
        return f"{listed} on the sheet {self.sheet.name!r}" if self.sheet.name else listed

    def describe_all(self) -> str:
        return self.describe(sorted({column for line in self.lines for column in _filled(line)}))


def urls_in_cell(line: Line, column: int, is_address: bool = False) -> list[str]:
    cell = line.cells[column] if column < len(line.cells) else None
    written = urls_in(cell, is_address) if isinstance(cell, str) else []
    if column not in line.links:
        return written
    return _link_in(line, column) or written + _web_link(line.links[column])


def urls_in_sheet(sample: Sample) -> Iterator[str]:
    """Those of every cell."""
    addresses = set(sample.address_columns())
    for line in sample.sheet.lines() if sample.with_urls else ():
        for column in _filled(line):
            yield from urls_in_cell(line, column, column in addresses)


def layouts_of(samples: list[Sample], arguments: Arguments, file_name: str) -> list[Layout]:
    """Of the sheets that have the columns. Raises UserError if none has."""
    samples = [sample for sample in samples if sample.lines]
    expected = _find(samples, "expect", arguments.expect, file_name) if arguments.expect else {}
    if arguments.url_column:
        found = _find(samples, "url_column", arguments.url_column, file_name)
    else:
        found = _only_url_columns(samples, expected)
    layouts = []
    for sample in samples:
        heading, url = found.get(sample, (None, None))
        if url is None or (heading is None and url not in sample.with_urls):
            if sample.with_urls and found:
                logger.warning(
                    "The sheet %r is left out: it lacks the column of URLs.", sample.sheet.name
                )
            continue
        _, wanted = expected.get(sample, (None, None))
        if wanted == url:
            raise UserError("The arguments url_column and expect name the same column.")
        if expected and wanted is None:
            logger.warning("The sheet %r lacks the column of expect.", sample.sheet.name)
        layouts.append(Layout(sample.sheet, heading or sample.heading_over(url), url, wanted))
    return layouts


Found = dict[Sample, tuple[Line | None, int]]  # the heading, if it was named, and the column


def _find(samples: list[Sample], argument: str, name: str, file_name: str) -> Found:
    """A heading wins over a letter."""
    found: Found = {each: place for each in samples if (place := each.headed(_plain(name)))}
    if not found and _LETTERS.fullmatch(name):
        columns = {sample: sample.lettered(name) for sample in samples}
        found = {each: (None, column) for each, column in columns.items() if column is not None}
    if samples and not found:
        known = "; ".join(sample.describe_all() for sample in samples[:5])
        raise UserError(
            f"The argument {argument} names {name!r}, which is no column of {file_name}."
            f" Its columns are {known}."
        )
    return found


def _only_url_columns(samples: list[Sample], expected: Found) -> Found:
    found: Found = {}
    addresses = {sample: sample.address_columns() for sample in samples}
    for sample in samples:
        columns = addresses[sample] if any(addresses.values()) else sample.with_urls
        columns = [each for each in columns if each != expected.get(sample, (None, None))[1]]
        if len(columns) > 1:
            raise UserError(
                f"Several columns hold URLs: {sample.describe(columns)}. Name one with url_column."
            )
        if columns:
            found[sample] = None, columns[0]
    return found


def _filled(line: Line) -> list[int]:
    cells = enumerate(line.cells)
    return [
        at for at, cell in cells if at in line.links or (cell is not None and str(cell).strip())
    ]


def _plain(heading: str) -> str:
    return " ".join(trimmed(unicodedata.normalize("NFKC", heading)).casefold().split())


def _is_address(line: Line, column: int) -> bool:
    text = trimmed(line.text(column))
    return column in line.links or is_one_url(text) or is_bare_address(text)


def _link_in(line: Line, column: int) -> list[str]:
    """A hyperlink's URL, unless the cell shows one in full: editing a cell leaves its old link."""
    if column not in line.links:
        return []
    text = trimmed(line.text(column))
    is_shown = text.lower().startswith(("http://", "https://")) and not re.search(r"…|\.\.\.", text)
    return [] if is_shown else _web_link(line.links[column])


def _web_link(target: str) -> list[str]:
    return [listed_url(trimmed(target)) or target] if starts_as_url(target) else []
