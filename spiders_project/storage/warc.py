"""A crawl's own archive: standard WARC, each record gzipped on its own.

A row's records stand together, and the last of them carries what only the crawl knew, such as a
failure or the depth. So the archive alone gives the rows again, in one pass.
"""
import json
import re
import sys
from io import BytesIO
from pathlib import Path
from typing import Any, Generator

from isal import isal_zlib
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from .. import __version__
from ..errors import UserError
from ..items import FIELD_NAMES, Exchange, Rendering, Row
from ..web.http.body import Body
from ..web.http.media import content_length
from ..web.urls import target_of
from .files import append_whole
from .version import FORMAT_VERSION
from .warc_records import GZIP, Record, head_of, is_whole, records

_ROW_HEADER = "Sitecensus-Row"
_CRAWL_HEADER = "Sitecensus-Crawl"
# The fields that reading the page again would not give.
_FETCH_FIELDS = (
    *FIELD_NAMES[: FIELD_NAMES.index("title")],
    *(
        "etag",
        "last_modified_header",
        "indexing_headers",
        "content_encoding",
        "certificate_expires",
    ),
    *("unchanged", "rendered", "scripts", "expected_url"),
)
_SECRET_HEADER = re.compile(
    rb"^(?:set-cookie2?|cookie|(?:proxy-)?authorization)[ \t]*:.*\n(?:[ \t].*\n)*", re.I | re.M
)
_FRAMING_HEADERS = ("transfer-encoding", "content-length")
_SET_ASIDE = "X-Archive-Orig-"
_UNFIT_FOR_HEADER = re.compile(r"[^!-~]")


class _RawHead(StatusAndHeaders):
    """warcio would rewrite any header that is not ASCII, Location among them."""

    def __init__(self, head: bytes) -> None:
        super().__init__("stands in headers_buff", [])
        self.headers_buff = head

    def compute_headers_buffer(self, header_filter: Any = None) -> None:
        pass


def _archived_head(exchange: Exchange) -> bytes:
    """Without secrets, and with no promise of chunks or bytes that a reader would wait for."""
    head = exchange.head
    if not head.endswith((b"\n\r\n", b"\n\n")):
        head = head.rstrip(b"\r\n") + b"\r\n\r\n"
    untrue = _FRAMING_HEADERS[: 1 if content_length(exchange) == len(exchange.wire) else 2]
    start = f"(?im)^(?=(?:{'|'.join(untrue)})[ \t]*:)".encode()
    return re.sub(start, _SET_ASIDE.encode(), _SECRET_HEADER.sub(b"", head))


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
        answered = [exchange for exchange in row._exchanges if exchange.head]
        group = [record for exchange in answered for record in self._records_of(exchange)]
        if not group:
            group = [self._record(row.url, "metadata")]
        elif (rendering := answered[-1].rendering) and rendering.html is not None:
            group.insert(-1, self._conversion(rendering.html, group[-1]))
        facts = json.dumps(_facts_of(row), separators=(",", ":"))
        group[-1].rec_headers.add_header(_ROW_HEADER, facts)
        for record in group:
            self._write(record)

    def close(self) -> None:
        self._file.close()

    def _records_of(self, exchange: Exchange) -> list[Record]:
        headers, group = {"WARC-Date": exchange.fetched_at}, []
        if exchange.method == "HEAD":  # without its request, the answer would pass for a GET's
            line = _RawHead(f"HEAD {target_of(_address(exchange.url))} HTTP/1.1\r\n\r\n".encode())
            group.append(self._record(exchange.url, "request", b"", headers, line))
            headers["WARC-Concurrent-To"] = group[0].rec_headers["WARC-Record-ID"]
        if not _has_whole_body(exchange) and len(exchange.wire) != content_length(exchange):
            headers["WARC-Truncated"] = "unspecified"
        head = _RawHead(_archived_head(exchange))
        return [*group, self._record(exchange.url, "response", exchange.wire, headers, head)]

    def _conversion(self, html: str, response: Record) -> Record:
        original = response.rec_headers
        headers = {
            "WARC-Date": original["WARC-Date"],
            "WARC-Refers-To": original["WARC-Record-ID"],
            "Content-Type": "text/html; charset=utf-8",
        }
        payload = html.encode(errors="surrogatepass")
        return self._record(original["WARC-Target-URI"], "conversion", payload, headers)

    def _record(
        self,
        url: str,
        kind: str,
        payload: bytes = b"",
        headers: dict[str, Any] | None = None,
        head: _RawHead | None = None,
    ) -> Record:
        return self._warc.create_warc_record(
            _address(url),
            kind,
            payload=BytesIO(payload),
            length=len(payload),
            warc_headers_dict=headers,
            http_headers=head,
        )

    def _write(self, record: Any) -> None:
        self._buffer.seek(0)
        self._buffer.truncate()
        self._warc.write_record(record)
        append_whole(self._file, isal_zlib.compress(self._buffer.getvalue(), 1, GZIP))


def _address(url: str) -> str:
    return _UNFIT_FOR_HEADER.sub("_", url.partition("#")[0])


def _has_whole_body(exchange: Exchange) -> bool:
    return exchange.body is not None and not exchange.partial


def _facts_of(row: Row) -> dict[str, Any]:
    """The row's own fields, and what it takes to restore its last exchange."""
    facts = {name: value for name in _FETCH_FIELDS if (value := getattr(row, name)) is not None}
    if row.redirects and not row.is_page and row.fragment_links is not None:
        facts["fragment_links"] = row.fragment_links
    if not row._exchanges or not (last := row._exchanges[-1]).head:
        return facts
    if row.is_page:
        facts["page"] = "part" if last.partial else "whole"
    elif _has_whole_body(last):
        facts["body"] = "whole"
        if row.anchors is not None:
            facts["anchors"] = []
    if last.url != _address(last.url):
        facts["read_at"] = last.url
    if last.rendering:
        facts["rendering"] = last.rendering[1:]
    return facts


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


def archived_rows(
    path: Path, offset: int = 0
) -> Generator[tuple[Row, Exchange | None], None, None]:
    """Each row as it was before its body was read, and the exchange that holds that body.

    A row that was read only for its anchors has `anchors=[]`.
    """
    html = None
    for record, _ in records(path, offset):
        if facts := facts_in(record):
            row = Row(**{name: facts[name] for name in facts.keys() & FIELD_NAMES})
            wire = b""
            if exchange := head_of(record) if "page" in facts or "body" in facts else None:
                wire = record.raw_stream.read()
            if is_whole(record):
                yield row, exchange and _restored(exchange, wire, facts, html)
        is_rendering = record.rec_type == "conversion"
        html = record.raw_stream.read() if is_rendering else None


def _restored(
    exchange: Exchange, wire: bytes, facts: dict[str, Any], html: bytes | None
) -> Exchange:
    exchange.url = facts.get("read_at", exchange.url)
    exchange.partial = facts.get("page") == "part"
    exchange.certificate_expires = facts.get("certificate_expires")
    for name in _FRAMING_HEADERS:
        if values := exchange.headers.pop(_SET_ASIDE.lower() + name, None):
            exchange.headers.setdefault(name, values)
    body = Body(exchange, sys.maxsize, pages_only=False)
    body.add(wire)
    exchange.body = body.so_far()  # the live crawl has judged whether it is whole
    if "rendering" in facts:
        failure, script_errors, went_to, not_loaded = facts["rendering"]
        dom = None if html is None else html.decode(errors="surrogatepass")
        exchange.rendering = Rendering(
            dom, failure, tuple(script_errors), went_to, tuple(not_loaded)
        )
    return exchange


def keep_first_rows(path: Path, wanted: int) -> int:
    """Cuts the archive after that many rows, or after its last whole one. Returns how many."""
    if not path.exists():
        if wanted:
            raise UserError(f"{path} is missing, so the crawl cannot be resumed.")
        return 0
    kept = size = 0
    for record, iterator in records(path) if wanted else ():
        if record.rec_headers[_ROW_HEADER] and is_whole(record):
            kept, size = kept + 1, iterator.get_record_offset() + iterator.get_record_length()
            if kept == wanted:
                break
    with path.open("r+b") as file:
        file.truncate(size)
    return kept
