"""A MinHash sketch: 64 bytes from which the likeness of two texts can be told."""
from base64 import b64decode, b64encode
from bisect import bisect_left
from contextlib import suppress
from itertools import repeat
from operator import eq, itemgetter
from struct import Struct
from typing import Iterable, Iterator
from zlib import crc32

SIZE = 64
ALIKE = 0.85

# A text is cut into pieces at these bytes, about every twentieth in any script. So an edit changes
# only the pieces that it touches, and no script needs to be split into words.
_CUTS = b"dy.,7" + bytes(range(0x84, 0xC0, 13))
_TO_CUTS = bytes.maketrans(_CUTS, bytes(len(_CUTS)))
_STARTS = tuple(range(0, 2**32, 2**32 // SIZE))
_LITTLE_ENDIAN = Struct(f"<{SIZE}I")
_BANDS = 8
_MOST_COMPARED = 8  # in one band, so that the time stays linear


def sketch_of(text: bytes) -> str:
    """For each of SIZE ranges of hashes, the last byte of the least hash among the pieces."""
    pieces = set(text.translate(_TO_CUTS).split(b"\0"))
    hashes = sorted(map(crc32, pieces), key=float)  # floats compare quicker than large integers
    least = itemgetter(*map(bisect_left, repeat(hashes), _STARTS))
    return b64encode(_LITTLE_ENDIAN.pack(*least(hashes + hashes[:1]))[::4]).decode()


def likeness(one: str | None, other: str | None) -> float:
    """About the share of their pieces that two texts have in common."""
    return _likeness(_bytes_of(one), _bytes_of(other))


def near_copies(sketches: Iterable[tuple[str, str | None]]) -> Iterator[tuple[str, str, float]]:
    """Each name whose text is like an earlier one's, with that one's name and their likeness."""
    originals: dict[bytes, list[tuple[str, bytes]]] = {}
    for name, written in sketches:
        if not (sketch := _bytes_of(written)):
            continue
        bands = [bytes([band]) + sketch[band::_BANDS] for band in range(_BANDS)]
        candidates = dict.fromkeys(each for band in bands for each in originals.get(band, ()))
        for original, its_sketch in candidates:
            if (share := _likeness(sketch, its_sketch)) >= ALIKE:
                yield name, original, share
                break
        else:
            for band in bands:
                if len(bucket := originals.setdefault(band, [])) < _MOST_COMPARED:
                    bucket.append((name, sketch))


def _likeness(one: bytes, other: bytes) -> float:
    return sum(map(eq, one, other)) / SIZE


def _bytes_of(sketch: str | None) -> bytes:
    with suppress(ValueError):
        return b64decode(sketch or "")
    return b""
