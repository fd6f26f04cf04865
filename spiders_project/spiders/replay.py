"""`scrapy crawl replay`: rows from a crawl folder's archive, or from any WARC file."""
import sys
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from ..arguments import COLUMN_PREFIX, Arguments
from ..errors import UserError
from ..fetch.limits import page_limit
from ..items import Exchange, Row
from ..storage.folder import ARCHIVE, read_record
from .stored import StoredSpider


class ReplaySpider(StoredSpider):
    name = "replay"

    def configure(self) -> None:
        # Every `scrapy` run imports every spider, and few of them need warcio.
        from ..storage.other_warcs import OtherWarcs
        from ..storage.warc import archived_rows, crawl_arguments

        paths = self._warc_paths()
        stored = crawl_arguments(paths[0]) if len(paths) == 1 else None
        if stored is not None:
            self._inherit(stored)
            self._rows = lambda: archived_rows(paths[0], sys.maxsize)
        else:
            most_redirects = self.settings.getint("REDIRECT_MAX_TIMES")
            self._rows = OtherWarcs(paths, page_limit(self.settings), most_redirects).rows
        if not any(self._rows()):
            raise UserError(f"{self.arguments.path} holds no archived response.")

    def stored_rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        return self._rows()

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
