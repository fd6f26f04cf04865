"""The feeds that are tables: CSV, xlsx and Parquet."""
import csv
from pathlib import Path
from typing import IO, Any, Mapping, Sequence

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter

from ..errors import UserError
from ..items import FIELD_NAMES, FIELDS, Row
from ..storage.columns import Column, flattener, page_columns, without_none
from ..storage.parquet import ParquetWriter, load_pyarrow
from ..storage.tables import line_writer
from ..storage.workbook import Workbook
from .output import Recoded, codec_name, stored_path

_LONGEST_HEADER = 1024**2


class TableExporter(BaseItemExporter):
    """Unless `fields` names the columns, the first item decides them, as in Scrapy's CSV."""

    def __init__(
        self, file: IO[bytes], extra_fields: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file
        self.extra_fields = extra_fields  # None for a spider that is not ours
        self.columns: list[Column] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> "TableExporter":
        spider = getattr(crawler, "spider", None)  # not yet, when feeds are tried before a crawl
        return cls(file, getattr(spider, "extra_fields", None), **options)

    def export_item(self, item: Any) -> None:
        if self.columns is None:
            self._start(item)
        values = item.with_columns() if isinstance(item, Row) else self._values_of(item)
        self.write_line([values.get(column.name) for column in self.columns or ()])

    def finish_exporting(self) -> None:
        if self.columns is None:
            self._start(Row(""))
        self.close_table()

    def row_columns(self, names: Sequence[str] | None) -> list[Column]:
        usual = page_columns(self.extra_fields or {})
        types = {each.name: without_none(each.type) for each in FIELDS} | dict(usual)
        return [Column(name, types.get(name, Any)) for name in names] if names else usual

    def open_table(self, columns: list[Column]) -> None:
        raise NotImplementedError

    def write_line(self, values: Sequence[Any]) -> None:
        raise NotImplementedError

    def close_table(self) -> None:
        pass

    def _start(self, first: Any) -> None:
        if isinstance(first, Row):
            if self.extra_fields is None:
                self.extra_fields = dict.fromkeys(first.extra or (), "text")
            self.columns = self.row_columns(self.fields_to_export)
        else:
            adapter = ItemAdapter(first)
            self.columns = [
                Column(name, Any) for name in self.fields_to_export or adapter.field_names()
            ]
        self.open_table(self.columns)

    def _values_of(self, item: Any) -> dict[str, Any]:
        return dict(self._get_serialized_fields(item))


class WorkbookExporter(TableExporter):
    def open_table(self, columns: list[Column]) -> None:
        self._book = Workbook()
        self._sheet = self._book.add_sheet("rows", columns)

    def write_line(self, values: Sequence[Any]) -> None:
        self._sheet.add(values)

    def close_table(self) -> None:
        self._book.save(self.file)


class ParquetExporter(TableExporter):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        load_pyarrow()

    def open_table(self, columns: list[Column]) -> None:
        self._writer = ParquetWriter(self.file, columns)

    def write_line(self, values: Sequence[Any]) -> None:
        self._writer.add(values)

    def close_table(self) -> None:
        self._writer.close()


class CsvExporter(TableExporter):
    """A feed that starts with an item that is no row is left to Scrapy's exporter."""

    def __init__(
        self,
        file: IO[bytes],
        extra_fields: Mapping[str, str] | None = None,
        *,
        include_headers_line: bool = True,
        join_multivalued: str = ",",
        errors: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(file, extra_fields, **options)
        self._codec = codec_name(self.encoding or "utf-8")
        self._has_header, self._errors = include_headers_line, errors
        try:
            self._write_cells = line_writer(self, **self._kwargs)
        except (TypeError, csv.Error) as error:
            raise UserError(f"A CSV feed's item_export_kwargs are wrong: {error}.") from None
        self._is_stock = False
        self._stock = CsvItemExporter(
            Recoded(file, self._codec, errors or "strict"),
            include_headers_line,
            join_multivalued,
            **{**options, "encoding": "utf-8"},
        )

    def start_exporting(self) -> None:
        # A file of rows that cannot take these is refused before the crawl.
        if self.extra_fields is not None and {"url", "outcome"} <= set(self._earlier_header()):
            self._start(Row(""))

    def export_item(self, item: Any) -> None:
        self._is_stock |= self.columns is None and not isinstance(item, Row)
        if not self._is_stock:
            super().export_item(item)
        else:
            self._stock.export_item(item.with_columns() if isinstance(item, Row) else item)

    def finish_exporting(self) -> None:
        if not self._is_stock and self.extra_fields is not None:
            super().finish_exporting()

    def open_table(self, columns: list[Column]) -> None:
        # Without a byte order mark, Excel takes UTF-8 for a legacy encoding.
        codec = "utf-8-sig" if self._codec == "utf-8" else self._codec
        self._output = Recoded(self.file, codec, self._errors or "xmlcharrefreplace")
        names = [column.name for column in columns]
        if earlier := self._earlier_header():
            if earlier != names and not self._is_of_another_release(earlier):
                path = stored_path(self.file)
                raise UserError(f"{path} has other columns, so rows cannot be added to it.")
            self.columns = columns = self.row_columns(earlier)
            self._end_last_line()
        elif self._has_header:
            self._write_cells(names)
        self._flat = flattener(columns)

    def write_line(self, values: Sequence[Any]) -> None:
        self._write_cells(self._flat(values))

    def write(self, text: str) -> None:
        """Called by the csv module, once for each line."""
        self._output.write(text.encode(errors="replace"))

    def _earlier_header(self) -> list[str]:
        path = stored_path(self.file)
        if not path or not self._has_header:
            return []
        with path.open("rb") as earlier:
            text = earlier.read(_LONGEST_HEADER).decode(self._codec, "replace")
        line = text.removeprefix("\ufeff").replace("\0", "").splitlines()[:1]
        try:
            return next(csv.reader(line, **self._kwargs), [])
        except csv.Error:  # too long for a heading
            return line

    def _is_of_another_release(self, header: list[str]) -> bool:
        """Whether it differs only in which of a row's fields it has."""
        own = {name for name in header if name not in FIELD_NAMES}
        is_rows = {"url", "outcome"} <= set(header) and not self.fields_to_export
        return is_rows and own == set(self.extra_fields or ())

    def _end_last_line(self) -> None:
        path: Path = stored_path(self.file)  # type: ignore[assignment]
        with path.open("rb") as earlier:
            earlier.seek(max(0, path.stat().st_size - 4))
            if not earlier.read().rstrip(b"\0").endswith((b"\n", b"\r")):
                self.write("\r\n")
