"""The records of any WARC file, and the exchanges in them."""
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any, Generator

from isal import isal_zlib
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.limitreader import LimitReader

from ..errors import UserError
from ..items import Exchange
from ..web.http.compression import GZIP_MAGIC
from ..web.http.media import parse_head
from ..web.urls import resolve

_BLOCK = 64 * 1024
_LONGEST_HEAD = 1024**2
_INTERIM_STATUSES = (100, 102, 103)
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
                if record.length is None:
                    raise ArchiveLoadFailed("it has no length")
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
    while record.raw_stream.read(_BLOCK):
        pass
    return bool(record.raw_stream.limit == 0)


def url_of(record: Record) -> str:
    return resolve((record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")) or ""


def head_of(record: Record) -> Exchange:
    """Reads up to the body, past any interim answer such as 100 Continue."""
    while True:
        head = _next_head(record)
        status, headers = parse_head(head)
        if status not in _INTERIM_STATUSES or not record.raw_stream.limit:
            return Exchange(
                url_of(record), "GET", status, head, headers, fetched_at=date_of(record)
            )


def date_of(record: Record) -> str | None:
    date = record.rec_headers.get_header("WARC-Date")
    return re.sub(r"\.[0-9]+", "", date) if date else None


def _next_head(record: Record) -> bytes:
    head = bytearray()
    while len(head) < _LONGEST_HEAD and (line := record.raw_stream.readline(_LONGEST_HEAD)):
        head += line
        if line in (b"\r\n", b"\n"):
            break
    return bytes(head)
