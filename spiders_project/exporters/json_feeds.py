"""JSON lines and JSON. These are Scrapy's exporters, with a short cut for rows."""
import codecs
import json
from typing import IO, Any

import orjson
from scrapy.exporters import JsonItemExporter, JsonLinesItemExporter

from ..items import Row
from .output import Recoded, codec_name


def _escape(error: UnicodeError) -> tuple[str, int]:
    """JSON has an escape for every character that an encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("json-escape", _escape)


def _in_utf8(file: IO[bytes], encoding: str | None) -> Any:
    """With no encoding, Scrapy escapes all but ASCII."""
    name = codec_name(encoding or "ascii")
    return file if name == "utf-8" else Recoded(file, name, "json-escape")


def _as_dict(item: Any, names: list[str] | None) -> Any:
    if not isinstance(item, Row):
        return item
    if not names:
        return orjson.loads(item.json())
    values = item.with_columns()
    return {name: values.get(name) for name in names}


class JsonLinesExporter(JsonLinesItemExporter):
    def __init__(self, file: IO[bytes], encoding: str | None = None, **options: Any) -> None:
        super().__init__(_in_utf8(file, encoding), encoding="utf-8", **options)
        self._is_plain = not self.fields_to_export and self._kwargs == {"ensure_ascii": False}

    def export_item(self, item: Any) -> None:
        if self._is_plain and isinstance(item, Row):
            self.file.write(item.json() + b"\n")
        else:
            super().export_item(_as_dict(item, self.fields_to_export))


class JsonExporter(JsonItemExporter):
    first_item: bool

    def __init__(self, file: IO[bytes], encoding: str | None = None, **options: Any) -> None:
        super().__init__(_in_utf8(file, encoding), encoding="utf-8", **options)
        usual = {"ensure_ascii": False, "indent": None}
        self._is_plain = not self.fields_to_export and self._kwargs == usual
        self._separator = b"," if self.indent is None else b",\n"
        self._ending = b""

    def export_item(self, item: Any) -> None:
        if self._is_plain and isinstance(item, Row):
            self.file.write(item.json() if self.first_item else self._separator + item.json())
            self.first_item, self._ending = False, b"\n"
        else:
            super().export_item(_as_dict(item, self.fields_to_export))

    def finish_exporting(self) -> None:
        super().finish_exporting()
        self.file.write(self._ending)
