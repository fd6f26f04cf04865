"""The distinct URLs of a text file, in order, kept on disk however many they are."""
import sqlite3
from itertools import chain
from typing import IO, Callable, Iterator

from ..storage.files import text_lines
from .cells import cells, table_separator
from .mail import is_mail, mail_lines
from .plaintext import find_urls

_LINES_THAT_SHOW_A_TABLE, _LINES_THAT_SHOW_MAIL = 20, 200
_LONGEST_MAIL_HEAD = 1024**2


class UrlList:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE urls (url UNIQUE)")

    def read(
        self, file: IO[bytes], name: str, encoding: str | None, wanted: Callable[[str], bool]
    ) -> None:
        lines = text_lines(file, encoding)
        first = _first_lines(lines)
        texts: Iterator[str] = chain(first, lines)
        named_csv = name.lower().endswith(".csv")
        if is_mail(first):
            texts = mail_lines(texts)
        elif separator := table_separator(first[:_LINES_THAT_SHOW_A_TABLE], named_csv):
            texts = cells(texts, separator)
        urls = find_urls(texts)
        self._database.executemany(
            "INSERT OR IGNORE INTO urls VALUES (?)", zip(filter(wanted, urls))
        )

    def discard(self, url: str) -> None:
        self._database.execute("DELETE FROM urls WHERE url = ?", (url,))

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM urls").fetchone()[0])

    def __iter__(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM urls ORDER BY rowid"))


def _first_lines(lines: Iterator[str]) -> list[str]:
    """Enough to tell mail and tables, without holding a whole file of megabyte lines."""
    first, size = [], 0
    for line in lines:
        first.append(line)
        size += len(line)
        enough = _LINES_THAT_SHOW_A_TABLE if size > _LONGEST_MAIL_HEAD else _LINES_THAT_SHOW_MAIL
        if len(first) >= enough:
            break
    return first
