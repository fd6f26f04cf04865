"""The records of any WARC file, and the exchanges in them."""
import re
import zlib
from pathlib import Path
from typing import Any, Generator

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from ..errors import UserError
from ..extract.body import Body
from ..extract.media import may_be_page, parse_head
from ..extract.urls import resolve
from ..items import Exchange, FaultError

_BLOCK = 64 * 1024
_LONGEST_HEAD = 1024**2
_TORN_TAIL = 64 * 1024

Record = Any  # warcio has no types


def records(path: Path, offset: int = 0) -> Generator[tuple[Record, Any], None, None]:
    """Each record, with the iterator that knows its offset. A torn end is passed over."""
    with path.open("rb") as file:
        file.seek(offset)
        # Heads are left unparsed, to be read by the same code as live ones.
        iterator = ArchiveIterator(file, no_record_parse=True)
        try:
            for record in iterator:
                if record.format != "warc":
                    raise ArchiveLoadFailed("it has no WARC header")
                yield record, iterator
        except (ArchiveLoadFailed, zlib.error, EOFError, TypeError, AttributeError) as error:
            at_torn_end = iterator.offset > 0 and path.stat().st_size - iterator.offset < _TORN_TAIL
            cause = re.sub(r"\s+", " ", str(error)).strip()[:150]
            if not at_torn_end or "non-chunked gzip" in cause:
                raise UserError(f"{path} cannot be read as WARC: {cause}") from None


def is_whole(record: Record) -> bool:
    """warcio returns a torn record short, with no error."""
    if record.length is None:
        return False
    while record.raw_stream.read(_BLOCK):
        pass
    return bool(record.raw_stream.limit == 0)


def url_of(record: Record) -> str:
    return resolve((record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")) or ""


def head_of(record: Record) -> Exchange:
    head = bytearray()
    while len(head) < _LONGEST_HEAD and (line := record.raw_stream.readline(_LONGEST_HEAD)):
        head += line
        if line in (b"\r\n", b"\n"):
            break
    status, headers = parse_head(bytes(head))
    date = record.rec_headers.get_header("WARC-Date")
    fetched_at = date and re.sub(r"\.[0-9]+", "", date)
    return Exchange(url_of(record), "GET", status, bytes(head), headers, fetched_at=fetched_at)


def exchange_of(record: Record, limit: int, partial: bool = False) -> Exchange:
    """A response record's exchange, with the body if it is a page. Raises FaultError."""
    exchange = head_of(record)
    exchange.partial = partial
    if may_be_page(exchange):
        exchange.body = body_of(record, exchange, limit)
    return exchange


def body_of(record: Record, exchange: Exchange, limit: int) -> bytes | None:
    stream = record.raw_stream
    if "chunked" in (exchange.header("transfer-encoding") or "").lower():
        stream = ChunkedDataReader(stream)
    body = Body(exchange, limit)
    while body.wanted and (data := stream.read(_BLOCK)):
        body.add(data)
    if not is_whole(record):
        raise FaultError("truncated", "The archive ends inside this record.")
    return body.so_far() if exchange.partial else body.finish()
