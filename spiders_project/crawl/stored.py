"""The crawls that need no network: saved pages, and archives."""
import asyncio
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterator

from ..arguments import COLUMN_PREFIX, Arguments
from ..errors import UserError
from ..inputs.saved_pages import page_paths, saved_row
from ..items import Exchange, Row
from ..storage.folder import ARCHIVE, read_record
from ..transports.limits import page_limit
from .run import Crawl

_MOST_ROWS_UNDER_WAY = 64
_MOST_BYTES_UNDER_WAY = 16 * 1024**2
_SHAPE_PAGES = ("encoding", "audit", "text", "fragments", "ignore_params")

StoredRow = tuple[Row, Exchange | None]  # before its page is read, and what holds the page


class StoredCrawl(Crawl):
    def stored_rows(self) -> Iterator[StoredRow]:
        raise NotImplementedError

    async def work(self) -> None:
        """Parses several pages at once, and still delivers the rows in their stored order."""
        done = {row.url for row in self.earlier_rows()}
        under_way: deque[tuple[asyncio.Future[Row], int]] = deque()
        size, damage = 0, None
        try:
            for row, exchange in self.stored_rows():
                if row.url in done:
                    continue
                weight = len(exchange.body or b"") if exchange else 0
                under_way.append((asyncio.ensure_future(self._complete(row, exchange)), weight))
                size += weight
                while len(under_way) > _MOST_ROWS_UNDER_WAY or size > _MOST_BYTES_UNDER_WAY:
                    oldest, weight = under_way.popleft()
                    size -= weight
                    await self.engine.deliver([await oldest])
        except UserError as error:
            damage = error  # the rows before it are good
        for oldest, _ in under_way:
            await self.engine.deliver([await oldest])
        if damage:
            raise damage

    async def _complete(self, row: Row, exchange: Exchange | None) -> Row:
        if exchange:
            await self.reader.fill(row, exchange, only_anchors=row.anchors is not None)
        self.note(row)
        return row


class FolderCrawl(StoredCrawl):
    spider = "folder"

    def configure(self) -> None:
        if not self.arguments.path:
            raise UserError("The argument path is missing: name a folder of saved pages.")
        self._root = Path(self.arguments.path)
        if not any(page_paths(self._root)):
            raise UserError(f"No HTML file was found in {self._root}.")

    def stored_rows(self) -> Iterator[StoredRow]:
        limit = page_limit(self.settings)
        # This run's own link page may be among the files.
        outputs = {Path(output).absolute() for output in self.result.feeds}
        return (saved_row(path, limit) for path in page_paths(self._root) if path not in outputs)


class ReplayCrawl(StoredCrawl):
    spider = "replay"
    _rows: Any

    def configure(self) -> None:
        # Every `scrapy` run imports every spider, and few of them need warcio.
        from ..storage.warc import archived_rows, crawl_arguments
        from ..storage.warc_collection import WarcCollection

        paths = self._warc_paths()
        self._inherit(crawl_arguments(paths[0]) or {})
        if paths[0].name == ARCHIVE and read_record(paths[0].parent):
            self._rows = lambda: archived_rows(paths[0])  # no URL repeats, so one pass will do
        else:
            most_redirects = self.settings.getint("REDIRECT_MAX_TIMES")
            self._rows = WarcCollection(paths, page_limit(self.settings), most_redirects).rows
        if not any(self._rows()):
            raise UserError(f"{self.arguments.path} holds no archived response.")

    def stored_rows(self) -> Iterator[StoredRow]:
        notes = self.result.notes
        for row, exchange in self._rows():
            if exchange and exchange.partial and self.extra_fields and not notes:
                notes.append("Pages archived with read=title are partial, and fill no column.")
            yield row, exchange

    def _warc_paths(self) -> list[Path]:
        if not self.arguments.path:
            raise UserError("The argument path is missing: name a crawl folder or a WARC file.")
        path = Path(self.arguments.path)
        if not path.is_dir():
            return [path]
        if (path / ARCHIVE).exists():
            return [path / ARCHIVE]
        if read_record(path):
            raise UserError(f"{path} has no archive: it was crawled without archive=true.")
        if paths := sorted([*path.glob("*.warc"), *path.glob("*.warc.gz")]):
            return paths
        raise UserError(f"{path} holds no WARC file.")

    def _inherit(self, stored: dict[str, str]) -> None:
        """Pages are read as the live crawl read them, unless the user says otherwise."""
        names = [name for name in stored if name in _SHAPE_PAGES or name.startswith(COLUMN_PREFIX)]
        live = Arguments.parse("site", {name: stored[name] for name in names})
        inherited = {name: getattr(live, name) for name in _SHAPE_PAGES if name not in self.given}
        columns = tuple({**dict(live.columns), **dict(self.arguments.columns)}.items())
        self.arguments = replace(self.arguments, **inherited, columns=columns)
