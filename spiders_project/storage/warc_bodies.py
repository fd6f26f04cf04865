"""The page in another tool's record, which may be chunked, cut short, Brotli or already decoded."""
import re
from dataclasses import replace
from typing import Iterator

from ..items import Exchange, FaultError
from ..web.http.body import Body
from ..web.http.chunks import Chunks
from ..web.http.media import content_length, starts_like_page
from .warc_records import Record

_BLOCK = 64 * 1024
# Brotli's library has no limit on its output, and every ten bytes may expand to 16 MB.
_BROTLI_STEP = 16
_FIRST_CHUNK = re.compile(rb"[0-9A-Fa-f]{1,16}[ \t]*(?:;[^\n]*)?\r?\n")


def page_in(record: Record, exchange: Exchange, limit: int) -> bytes | None:
    """The body that follows the head, or None if it is no page. Raises FaultError."""
    data, is_short = _unframed(record.raw_stream.read(limit + 1), exchange)
    is_over_limit = record.raw_stream.limit > 0 and record.raw_stream.read(1)
    codings = ",".join(exchange.headers.get("content-encoding", ())).lower().split(",")
    codings = [coding.strip() for coding in codings if coding.strip()]
    if codings and starts_like_page(Exchange(exchange.url), data):
        codings, is_short = [], False  # tools that record a browser keep the decoded body
    is_brotli = codings[-1:] == ["br"]
    rest = codings[:-1] if is_brotli else codings
    if unknown := {"br", "zstd", "compress"}.intersection(rest):
        raise FaultError("unreadable", f"The archived body is {unknown.pop()}, which is not read.")
    body = Body(replace(exchange, headers={**exchange.headers, "content-encoding": rest}), limit)
    try:
        for piece in _brotli_pieces(data) if is_brotli else _pieces(data):
            body.add(piece)
            if not body.wanted:
                return None
        page = body.finish()
    except FaultError as error:
        if error.fault.reason == "protocol":
            body.expect(limit + 1 if is_over_limit else 0)
            _refuse_part(record, is_short)
        raise
    if page is not None:
        body.expect(limit + 1 if is_over_limit else 0)
        # A compressed stream that reaches its end is whole, whatever the head says.
        is_compressed = data and {"br", "gzip", "x-gzip", "deflate"}.intersection(codings)
        _refuse_part(record, is_short and not is_compressed)
    return page


def _unframed(payload: bytes, exchange: Exchange) -> tuple[bytes, bool]:
    """The body with its chunks joined, and whether it ends before the server said it would."""
    if "chunked" not in (exchange.header("transfer-encoding") or "").lower():
        return payload, len(payload) < (content_length(exchange) or 0)
    if not _FIRST_CHUNK.match(payload):
        return payload, False  # the tool has joined them, and left the header
    chunks = Chunks()
    return chunks.read(payload + b"\r\n" * payload.endswith(b"\n0\r\n")), not chunks.ended


def _refuse_part(record: Record, is_short: bool) -> None:
    """A body that the tool chose to cut says nothing against the server."""
    why = record.rec_headers.get_header("WARC-Truncated")
    if record.raw_stream.limit:
        raise FaultError("unreadable", "The archive ends inside this record.")
    if why and why != "disconnect":
        raise FaultError("unreadable", "Only part of the body was archived.")
    if why or is_short:
        raise FaultError("truncated", "The archived body is shorter than the server announced.")


def _pieces(data: bytes, size: int = _BLOCK) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


def _brotli_pieces(data: bytes) -> Iterator[bytes]:
    import brotli  # our own archives never hold it

    stream = brotli.Decompressor()
    try:
        yield from filter(None, map(stream.process, _pieces(data, _BROTLI_STEP)))
    except brotli.error:
        raise FaultError("protocol", "The compressed body is damaged.") from None
    if data and not stream.is_finished():
        raise FaultError("protocol", "The compressed body ends too soon.")
