"""Where a run's rows are kept: a crawl folder, or a scratch file if something must read them."""
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterator

from ..arguments import Arguments
from ..errors import UserError, sentence_for
from ..items import Row
from ..storage.folder import ROWS, CrawlFolder, Record
from ..storage.rows import json_line, read_rows
from .destination import check_resumable


class Output:
    def __init__(self, arguments: Arguments, record: Record, folder: Path | None) -> None:
        self.record = record
        self.folder: CrawlFolder | None = None
        self.rows_path: Path | None = None
        self._scratch_file = None
        if folder:
            if arguments.resume:
                check_resumable(arguments, record)
            try:
                self.folder = CrawlFolder(folder, record, arguments.resume)
            except OSError as error:
                raise UserError(f"The crawl folder (out) cannot be written: {sentence_for(error)}")
            self.record, self.rows_path = self.folder.record, folder / ROWS
        elif arguments.fail_on or arguments.annotate:
            self._scratch = TemporaryDirectory(prefix="sitecensus-")
            self.rows_path = Path(self._scratch.name, ROWS)
            self._scratch_file = self.rows_path.open("wb")

    def add(self, row: Row) -> None:
        if self.folder:
            self.folder.add(row)
        elif self._scratch_file:
            self._scratch_file.write(json_line(row))

    def rows(self) -> Iterator[Row]:
        self.flush()
        return read_rows(self.rows_path) if self.rows_path else iter(())

    def flush(self) -> None:
        if self._scratch_file:
            self._scratch_file.flush()

    def discard_scratch(self) -> None:
        if self._scratch_file:
            self._scratch_file.close()
            self._scratch.cleanup()
            self._scratch_file = self.rows_path = None
