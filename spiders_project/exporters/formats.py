"""The feed formats: JSON lines, JSON, CSV and the link page."""
import csv
import io
import os
from typing import IO, Any

import orjson
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from ..errors import UserError
from ..items import Row
from ..reports.link_page import LinkPage
from ..storage.tables import line_writer, page_cells, page_header


class JsonLinesExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file

    def export_item(self, row: Row) -> None:
        self.file.write(self.json(row) + b"\n")

    def json(self, row: Row) -> bytes:
        if not self.fields_to_export:
            return row.json()
        values = row.with_columns()
        return orjson.dumps({name: values.get(name) for name in self.fields_to_export})


class JsonExporter(JsonLinesExporter):
    _before_row = b"\n"

    def start_exporting(self) -> None:
        self.file.write(b"[")

    def export_item(self, row: Row) -> None:
        self.file.write(self._before_row + self.json(row))
        self._before_row = b",\n"

    def finish_exporting(self) -> None:
        self.file.write(b"\n]\n")


class CsvExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], columns: list[str], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._header = list(self.fields_to_export or page_header(columns))
        self._write_line = line_writer(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> "CsvExporter":
        return cls(file, [name for name, _ in crawler.spider.arguments.columns], **options)

    def start_exporting(self) -> None:
        path = getattr(self._file, "name", None)
        if not (isinstance(path, str) and os.path.isfile(path) and os.path.getsize(path)):
            self.write("\ufeff")
            self._write_line(self._header)
            return
        with open(path, "rb") as earlier:
            header = next(csv.reader([earlier.readline().decode("utf-8-sig", "replace")]))
            earlier.seek(-1, io.SEEK_END)
            if header != self._header:
                raise UserError(f"{path} has other columns, so rows cannot be added to it.")
            if earlier.read() != b"\n":
                self.write("\r\n")

    def export_item(self, row: Row) -> None:
        self._write_line(page_cells(row, self._header))

    def write(self, text: str) -> None:
        self._file.write(text.encode())


class LinkPageExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._page = LinkPage()

    def export_item(self, row: Row) -> None:
        self._page.add(row)

    def finish_exporting(self) -> None:
        self._page.write(self._file)
