"""`scrapy crawl folder`: one row for each saved HTML file."""
from pathlib import Path
from typing import Iterator

from ..errors import UserError
from ..inputs.saved_pages import page_paths, saved_row
from ..items import Exchange, Row
from ..transports.limits import page_limit
from .stored import StoredSpider


class FolderSpider(StoredSpider):
    name = "folder"

    def configure(self) -> None:
        if not self.arguments.path:
            raise UserError("The argument path is missing: name a folder of saved pages.")
        self._root = Path(self.arguments.path)
        if not any(page_paths(self._root)):
            raise UserError(f"No HTML file was found in {self._root}.")

    def stored_rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        limit = page_limit(self.settings)
        # This run's own link page may be among the files.
        outputs = {Path(output).absolute() for output in self.outputs}
        return (saved_row(path, limit) for path in page_paths(self._root) if path not in outputs)
