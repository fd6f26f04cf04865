"""The distinct URLs of a text file, in order, kept on disk however many they are."""
import os
import sqlite3
from itertools import chain
from typing import IO, Callable, Iterator

from ..arguments import Arguments
from ..errors import UserError
from ..items import Row
from ..storage.files import text_lines
from .cells import cells, table_separator
from .mail import is_mail, mail_lines
from .plaintext import find_urls

_LINES_THAT_SHOW_A_TABLE, _LINES_THAT_SHOW_MAIL = 20, 200
_LONGEST_MAIL_HEAD = 1024**2


class UrlList:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE urls (url UNIQUE, expected)")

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
            "INSERT OR IGNORE INTO urls VALUES (?, NULL)", zip(filter(wanted, urls))
        )

    def describe(self, row: Row) -> None:
        """Adds what the list says of this row's URL."""
        found = self._database.execute("SELECT expected FROM urls WHERE url = ?", (row.url,))
        (row.expected_url,) = found.fetchone() or (None,)

    def discard(self, url: str) -> None:
        self._database.execute("DELETE FROM urls WHERE url = ?", (url,))

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM urls").fetchone()[0])

    def __iter__(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM urls ORDER BY rowid"))


def read_urls(arguments: Arguments) -> UrlList:
    if not arguments.file:
        raise UserError("The argument file is missing: name a file, or - for standard input.")
    from_stdin = arguments.file == "-"
    if not from_stdin and os.path.isdir(arguments.file):
        raise UserError("The argument file names a directory. The folder spider reads those.")
    urls = UrlList()
    with open(0 if from_stdin else arguments.file, "rb", closefd=not from_stdin) as file:
        urls.read(file, arguments.file, arguments.encoding, lambda url: not arguments.excludes(url))
    if not len(urls):
        place = "standard input" if from_stdin else arguments.file
        raise UserError(
            f"No URL was found in {place}{' that exclude allows' if arguments.exclude else ''}."
        )
    return urls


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
