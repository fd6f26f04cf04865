"""A crawl's own archive: standard WARC, each record gzipped on its own.

A row's records stand together, and the last of them carries what only the crawl knew, such as a
failure or the depth. So the archive alone gives the rows again, in one pass.
"""
import json
import re
import sys
from io import BytesIO
from pathlib import Path
from typing import Any, Iterator

from isal import isal_zlib
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from .. import __version__
from ..errors import UserError
from ..items import FIELD_NAMES, Exchange, Row
from ..web.http.media import content_length
from .files import append_whole
from .folder import FORMAT_VERSION
from .warc_records import GZIP, Record, exchange_of, records

_ROW_HEADER = "Sitecensus-Row"
_CRAWL_HEADER = "Sitecensus-Crawl"
_FETCH_FIELDS = FIELD_NAMES[: FIELD_NAMES.index("title")]
_SECRET_HEADER = re.compile(
    rb"^(?:set-cookie2?|cookie|(?:proxy-)?authorization)[ \t]*:.*\n(?:[ \t].*\n)*", re.I | re.M
)
_TRANSFER_ENCODING = re.compile(rb"^(?=transfer-encoding[ \t]*:)", re.I | re.M)
_UNFIT_FOR_HEADER = re.compile(r"[^!-~]")


class _HeadAsReceived(StatusAndHeaders):
    """warcio would rewrite any header that is not ASCII, Location among them."""

    def __init__(self, head: bytes) -> None:
        super().__init__("stands in headers_buff", [])
        # The chunks are already joined, so the header that announces them is set aside.
        self.headers_buff = _TRANSFER_ENCODING.sub(
            b"X-Archive-Orig-", _SECRET_HEADER.sub(b"", head)
        )

    def compute_headers_buffer(self, header_filter: Any = None) -> None:
        pass


class ArchiveWriter:
    def __init__(self, path: Path, arguments: dict[str, str]) -> None:
        self._file = path.open("ab", buffering=0)
        self._buffer = BytesIO()
        # warcio's own compression is several times slower than the crawl.
        self._warc = WARCWriter(self._buffer, gzip=False)
        if not self._file.tell():
            info = self._warc.create_warcinfo_record(
                path.name, {"software": f"Sitecensus {__version__}"}
            )
            crawl = {"format_version": FORMAT_VERSION, "arguments": arguments}
            info.rec_headers.add_header(_CRAWL_HEADER, json.dumps(crawl))
            self._write(info)

    def add(self, row: Row) -> None:
        facts = {name: value for name in _FETCH_FIELDS if (value := getattr(row, name)) is not None}
        if row.is_page:
            facts["page"] = "part" if row.links is None else "whole"
        group = [self._response(exchange) for exchange in row._exchanges if exchange.head]
        if not group:
            url = _UNFIT_FOR_HEADER.sub("_", row.url)
            group = [self._warc.create_warc_record(url, "metadata")]
        group[-1].rec_headers.add_header(_ROW_HEADER, json.dumps(facts, separators=(",", ":")))
        for record in group:
            self._write(record)

    def close(self) -> None:
        self._file.close()

    def _response(self, exchange: Exchange) -> Any:
        headers = {"WARC-Date": exchange.fetched_at}
        read_whole = exchange.body is not None and not exchange.partial
        if not read_whole and len(exchange.wire) != content_length(exchange):
            headers["WARC-Truncated"] = "unspecified"
        return self._warc.create_warc_record(
            exchange.url,
            "response",
            payload=BytesIO(exchange.wire),
            length=len(exchange.wire),
            warc_headers_dict=headers,
            http_headers=_HeadAsReceived(exchange.head),
        )

    def _write(self, record: Any) -> None:
        self._buffer.seek(0)
        self._buffer.truncate()
        self._warc.write_record(record)
        append_whole(self._file, isal_zlib.compress(self._buffer.getvalue(), 1, GZIP))


def crawl_arguments(path: Path) -> dict[str, str] | None:
    """The arguments of the crawl that wrote this archive. None if another tool did."""
    return next((arguments_in(record) for record, _ in records(path)), None)


def arguments_in(record: Record) -> dict[str, str] | None:
    crawl = json.loads(record.rec_headers.get_header(_CRAWL_HEADER) or "null")
    if crawl and crawl["format_version"] > FORMAT_VERSION:
        raise UserError("The archive was written by a later Sitecensus. Upgrade to open it.")
    return dict(crawl["arguments"]) if crawl else None


def facts_in(record: Record) -> dict[str, Any]:
    """What the crawl knew of the row that this record ends. Empty for any other record."""
    return dict(json.loads(record.rec_headers.get_header(_ROW_HEADER) or "{}"))


def row_in(record: Record) -> tuple[Row, Exchange | None]:
    """The row as it was before its page was read, and the exchange that holds the page."""
    facts = facts_in(record)
    page = facts.pop("page", None)
    return Row(**facts), exchange_of(record, sys.maxsize, partial=page == "part") if page else None


def archived_rows(path: Path) -> Iterator[tuple[Row, Exchange | None]]:
    return (row_in(record) for record, _ in records(path) if record.rec_headers[_ROW_HEADER])


def keep_first_rows(path: Path, wanted: int) -> int:
    """Cuts the archive after that many rows, or after its last whole one. Returns how many."""
    if not path.exists():
        if wanted:
            raise UserError(f"{path} is missing, so the crawl cannot be resumed.")
        return 0
    kept = size = 0
    for record, iterator in records(path) if wanted else ():
        if record.rec_headers[_ROW_HEADER]:
            kept, size = kept + 1, iterator.get_record_offset() + iterator.get_record_length()
            if kept == wanted:
                break
    with path.open("r+b") as file:
        file.truncate(size)
    return kept
