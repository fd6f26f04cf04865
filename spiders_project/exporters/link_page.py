"""The feed that is a page of links."""
from typing import IO, Any

from scrapy.exporters import BaseItemExporter

from ..items import Row
from ..reports.link_page import LinkPage
from .output import path_of


class LinkPageExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._page = LinkPage()

    def export_item(self, item: Any) -> None:
        if isinstance(item, Row):
            self._page.add(item, item._fragments)

    def finish_exporting(self) -> None:
        self._page.write(self._file, path_of(self._file))
