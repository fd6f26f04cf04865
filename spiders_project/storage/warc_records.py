"""The records of any WARC file, and the exchanges in them."""
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any, Generator

from isal import isal_zlib
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.limitreader import LimitReader

from ..errors import UserError
from ..items import Exchange, FaultError
from ..web.http.body import Body
from ..web.http.compression import GZIP_MAGIC
from ..web.http.media import may_be_page, parse_head
from ..web.urls import resolve

_BLOCK = 64 * 1024
_LONGEST_HEAD = 1024**2
GZIP = 31  # as zlib's window bits

Record = Any  # warcio has no types


def records(path: Path, offset: int = 0) -> Generator[tuple[Record, Any], None, None]:
    """Each record, with the iterator that knows its offset.

    A torn end is passed over. Other damage raises UserError, after the records before it.
    """
    sound_size, damaged = _sound_part(path, path.stat().st_size)
    with path.open("rb") as file:
        file.seek(offset)
        # Heads are left unparsed, to be read by the same code as live ones.
        iterator = ArchiveIterator(LimitReader(file, sound_size - offset), no_record_parse=True)
        try:
            for record in iterator:
                if record.format != "warc":
                    raise ArchiveLoadFailed("it has no WARC header")
                yield record, iterator
        except (ArchiveLoadFailed, zlib.error, EOFError, TypeError, AttributeError) as error:
            if "non-chunked gzip" in str(error):
                raise UserError(f"{path} is gzipped as a whole. Unpack it first.") from None
            sound_size = offset + iterator.offset
            file.seek(sound_size)
            rest = file.read(_BLOCK)
            damaged = not sound_size or b"\nWARC/" in rest or len(rest) == _BLOCK
    if damaged:
        raise UserError(f"{path} cannot be read as WARC from byte {sound_size:,} on.")


@lru_cache(maxsize=None)
def _sound_part(path: Path, size: int) -> tuple[int, bool]:
    """Where the last good gzip member ends, and whether more than a torn end follows.

    warcio passes over failed checksums, and gives wrong bytes or stops early with no error.
    """
    with path.open("rb") as file:
        if file.read(2) != GZIP_MAGIC:
            return size, False
        file.seek(sound := 0)
        member = isal_zlib.decompressobj(GZIP)
        try:
            while data := file.read(_BLOCK // 8):
                member.decompress(data)
                if member.eof:
                    sound = file.seek(-len(member.unused_data), 1)
                    member = isal_zlib.decompressobj(GZIP)
        except isal_zlib.error:  # type: ignore[misc]
            file.seek(max(0, size - 32))
            return sound, any(file.read())  # a power cut leaves zeros
    return sound, False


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
