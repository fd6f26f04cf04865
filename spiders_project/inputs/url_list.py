"""The distinct URLs of the user's file, in order, kept on disk however many they are."""
import gc
import os
import sqlite3
from pathlib import Path
from typing import Iterable, Iterator

from ..arguments import Arguments
from ..errors import UserError
from ..items import Row
from ..storage.folder import FINDINGS
from ..storage.tables import TABLE_NAMES
from ..web.urls import origin_of
from .formats import is_json, sheets_of, urls_in_text
from .layout import Layout, Sample, layouts_of, urls_in_sheet
from .listed_url import fragment_of
from .source import Source, open_source

TEXT_TABLES, WORKBOOKS = (".csv", ".tsv"), (".xlsx", ".xlsm")

Entry = tuple[str, str | None]  # a URL, and where it should end

# A URL that is listed with several targets keeps them all, one a line.
_ADD = """
INSERT INTO urls VALUES (?, ?, ?) ON CONFLICT (url) DO UPDATE
SET is_bare = is_bare OR excluded.is_bare, expected = CASE
    WHEN excluded.expected IS NULL OR instr(
        char(10) || expected || char(10), char(10) || excluded.expected || char(10)
    ) THEN expected
    ELSE coalesce(expected || char(10), '') || excluded.expected
END"""
_FRAGMENTS = """
SELECT '' FROM urls WHERE url = :url AND is_bare
UNION SELECT fragment FROM fragments WHERE url = :url"""


class UrlList:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE urls (url UNIQUE, expected, is_bare)")
        self._database.execute("CREATE TABLE fragments (url, fragment, UNIQUE (url, fragment))")
        self._has_fragments = False
        self._database.executemany(_ADD, map(self._keep_fragment, entries))
        expecting = self._database.execute("SELECT 1 FROM urls WHERE expected NOT NULL LIMIT 1")
        self._has_expectations = expecting.fetchone() is not None

    def _keep_fragment(self, entry: Entry) -> tuple[str, str | None, bool]:
        if fragment := fragment_of(entry[0]):
            self._has_fragments = True
            pair = entry[0], fragment
            self._database.execute("INSERT OR IGNORE INTO fragments VALUES (?, ?)", pair)
        return *entry, not fragment

    def describe(self, row: Row) -> None:
        """Adds what the list says of this row's URL."""
        if self._has_expectations:
            found = self._database.execute("SELECT expected FROM urls WHERE url = ?", (row.url,))
            (row.expected_url,) = found.fetchone() or (None,)
        if self._has_fragments:
            found = self._database.execute(_FRAGMENTS, {"url": row.url})
            row._fragments = tuple(fragment for (fragment,) in found)

    def discard(self, url: str) -> None:
        self._database.execute("DELETE FROM urls WHERE url = ?", (url,))

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM urls").fetchone()[0])

    def __iter__(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM urls ORDER BY rowid"))


def read_urls(arguments: Arguments) -> UrlList:
    """Raises UserError for whatever is wrong with the file or with the arguments about it."""
    if not arguments.file:
        raise UserError("The argument file is missing: name a file, or - for standard input.")
    if arguments.annotate:
        _check_copy(arguments.file, Path(arguments.annotate), arguments.out)
    with open_source(arguments.file, arguments.encoding) as source:
        entries = _entries(source, arguments)
        urls = UrlList(entry for entry in entries if not arguments.excludes(entry[0]))
    if source.is_workbook:
        gc.collect()  # its strings are left in cycles, and would stay for the whole crawl
    # A named column's text is kept though it is no URL, so that typos show.
    if not any(origin_of(url) or not arguments.url_column for url in urls):
        place = f"the column {arguments.url_column!r} of " if arguments.url_column else ""
        allowed = " that exclude allows" if arguments.exclude else ""
        has_paths = any(url.startswith("/") for url in urls)
        advice = " A path needs its scheme and host before it." if has_paths else ""
        raise UserError(f"No URL was found in {place}{source.name}{allowed}.{advice}")
    return urls


def table_layouts(source: Source, arguments: Arguments) -> list[Layout]:
    """Raises UserError if the source is no table."""
    return _layouts(source, _samples(source, arguments), arguments)


def _samples(source: Source, arguments: Arguments) -> list[Sample] | None:
    sheets = sheets_of(source, arguments)
    return None if sheets is None else list(map(Sample, sheets))


def _layouts(source: Source, samples: list[Sample] | None, arguments: Arguments) -> list[Layout]:
    if samples is None:
        name = next(
            each for each in ("annotate", "expect", "url_column") if getattr(arguments, each)
        )
        raise UserError(
            f"The argument {name} needs a table (CSV, TSV or xlsx), and {source.name} is none."
        )
    layouts = layouts_of(samples, arguments, source.name)
    if arguments.annotate and source.is_workbook:
        ending = Path(arguments.annotate).suffix.lower()
        if ending in TEXT_TABLES and len(layouts) > 1:
            raise UserError(
                "Several sheets hold URLs, so the argument annotate must name a workbook."
            )
        own = ".xlsm" if source.suffix == ".xlsm" else ".xlsx"
        if ending in WORKBOOKS and ending != own:
            raise UserError(f"The argument annotate must end in {own}, as {source.name} does.")
    return layouts


def _entries(source: Source, arguments: Arguments) -> Iterator[Entry]:
    samples = _samples(source, arguments)
    needs_table = arguments.annotate or arguments.expect
    if samples is None and not needs_table and (not arguments.url_column or is_json(source)):
        yield from ((url, None) for url in urls_in_text(source, arguments.url_column))
        return
    for layout in (
        _layouts(source, samples, arguments) if needs_table or arguments.url_column else ()
    ):
        for line in layout.sheet.lines():
            for url in layout.urls_on(line) or ():
                yield url, layout.expected_on(line, url)
    if samples and not arguments.url_column and not arguments.expect:
        yield from ((url, None) for sample in samples for url in urls_in_sheet(sample))


def _check_copy(original: str, copy: Path, folder: str | None) -> None:
    """The copy is written at the end of the crawl, which is too late to find that it cannot be."""
    if original == "-" or not (os.path.isfile(original) or os.path.isdir(original)):
        raise UserError("The argument annotate reads the table twice, so file must name a file.")
    if copy.exists() and copy.samefile(original):
        raise UserError("The argument annotate names the input, which is never overwritten.")
    ending = copy.suffix.lower()
    if ending not in (*TEXT_TABLES, ".xlsx") and not (
        ending == Path(original).suffix.lower() == ".xlsm"
    ):
        raise UserError(f"The argument annotate must end in .csv, .tsv or .xlsx, not {copy.name}.")
    if str(copy.parent) == folder and copy.name in (FINDINGS, *TABLE_NAMES):
        raise UserError(f"The argument annotate names {copy.name}, a file of the crawl folder.")
    above = next(each for each in copy.parents if each.exists())
    if copy.is_dir() or not above.is_dir() or not os.access(above, os.W_OK):
        raise UserError(f"The argument annotate names {copy}, which cannot be written.")
