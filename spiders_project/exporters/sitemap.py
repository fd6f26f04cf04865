"""The feed that is an XML sitemap of the indexable pages."""
import sqlite3
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import IO, Any, Iterable, Iterator
from urllib.parse import quote

from scrapy.exporters import BaseItemExporter

from ..errors import UserError
from ..items import Row
from ..reports.selection import indexability
from ..storage.files import replacing
from ..web.urls import origin_of
from .output import path_of

# The limits of the sitemaps.org protocol.
MOST_URLS, MOST_BYTES, LONGEST_URL = 50_000, 50 * 1024**2, 2047
_FRAME_BYTES = 200  # room for the lines around the entries


class SitemapExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        # On disk, and sorted, so that the same site gives the same file.
        self._pages = sqlite3.connect("")
        self._pages.execute("CREATE TABLE pages (url PRIMARY KEY, modified) WITHOUT ROWID")

    def export_item(self, item: Any) -> None:
        if isinstance(item, Row) and _belongs(item):
            self._pages.execute("REPLACE INTO pages VALUES (?, ?)", (item.url, item.last_modified))

    def finish_exporting(self) -> None:
        if any(part > 1 for part, _ in self._entries()):
            _write(self._file, "sitemapindex", self._write_parts())
        else:
            _write(self._file, "urlset", (entry for _, entry in self._entries()))
        self._pages.close()

    def _entries(self) -> Iterator[tuple[int, bytes]]:
        """Each page's entry, after the number of the file that it fits in."""
        part, count, size = 1, 0, _FRAME_BYTES
        for url, modified in self._pages.execute("SELECT * FROM pages ORDER BY url"):
            entry = _entry("url", url, modified)
            if count == MOST_URLS or size + len(entry) > MOST_BYTES:
                part, count, size = part + 1, 0, _FRAME_BYTES
            count, size = count + 1, size + len(entry)
            yield part, entry

    def _write_parts(self) -> list[bytes]:
        """Returns the entries of their index."""
        index = path_of(self._file)
        if index is None:
            raise UserError(
                "The sitemap is too large for one file, so its feed must be a plain local file."
            )
        (first_url,) = self._pages.execute("SELECT min(url) FROM pages").fetchone()
        listed = []
        for number, entries in groupby(self._entries(), itemgetter(0)):
            path = index.with_name(f"{index.stem}-{number}{index.suffix}")
            with replacing(path) as draft, draft.open("wb") as file:
                _write(file, "urlset", (entry for _, entry in entries))
            listed.append(_entry("sitemap", f"{origin_of(first_url)}/{quote(path.name)}"))
        return listed


def _belongs(row: Row) -> bool:
    if row.outcome != "ok" or not row.is_page or row.internal is False:
        return False
    fits = len(row.url) <= LONGEST_URL and origin_of(row.url) is not None
    return fits and indexability(row) == "indexable"


def _entry(tag: str, url: str, modified: str | None = None) -> bytes:
    lastmod = f"<lastmod>{escape(modified)}</lastmod>" if modified else ""
    return f"<{tag}><loc>{escape(url)}</loc>{lastmod}</{tag}>\n".encode()


def _write(file: IO[bytes], root: str, entries: Iterable[bytes]) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'.encode())
    for entry in entries:
        file.write(entry)
    file.write(f"</{root}>\n".encode())
