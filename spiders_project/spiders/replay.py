"""`scrapy crawl replay`: rows from a crawl folder's archive, or from any WARC file."""
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from ..arguments import COLUMN_PREFIX, Arguments
from ..errors import UserError
from ..items import Exchange, Row
from ..storage.folder import ARCHIVE, read_record
from ..transports.limits import page_limit
from .stored import StoredSpider


class ReplaySpider(StoredSpider):
    name = "replay"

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

    def stored_rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        for row, exchange in self._rows():
            if exchange and exchange.partial and self.arguments.columns and not self.notes:
                self.notes.append("Pages archived with read=title are partial, and fill no column.")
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
        names = [name for name in stored if name == "encoding" or name.startswith(COLUMN_PREFIX)]
        live = Arguments.parse(self.name, {name: stored[name] for name in names})
        self.arguments = replace(
            self.arguments,
            encoding=self.arguments.encoding or live.encoding,
            columns=tuple({**dict(live.columns), **dict(self.arguments.columns)}.items()),
        )
