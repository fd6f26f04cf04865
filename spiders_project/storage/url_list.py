"""The distinct URLs of a text file, in order, kept on disk however many they are."""
import sqlite3
from itertools import chain, islice
from typing import IO, Callable, Iterator

from ..extract.plaintext import cells, find_urls, table_separator
from .files import text_lines

_LINES_THAT_SHOW_A_TABLE = 20


class UrlList:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE urls (url UNIQUE)")

    def read(
        self, file: IO[bytes], name: str, encoding: str | None, wanted: Callable[[str], bool]
    ) -> None:
        lines = text_lines(file, encoding)
        first = list(islice(lines, _LINES_THAT_SHOW_A_TABLE))
        separator = table_separator(first, named_csv=name.lower().endswith(".csv"))
        texts: Iterator[str] = chain(first, lines)
        urls = find_urls(cells(texts, separator) if separator else texts)
        self._database.executemany(
            "INSERT OR IGNORE INTO urls VALUES (?)", zip(filter(wanted, urls))
        )

    def discard(self, url: str) -> None:
        self._database.execute("DELETE FROM urls WHERE url = ?", (url,))

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM urls").fetchone()[0])

    def __iter__(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM urls ORDER BY rowid"))
