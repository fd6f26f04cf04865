"""The report's data as separate parts, so that a browser unpacks only those that a view needs.

templates/scripts/parts.js reads them.
"""
import sys
import zlib
from array import array
from base64 import b64encode
from typing import Any, Iterable, Sequence

import orjson

NO_ROW = 2**32 - 1
_SLICE_LENGTH = 2000
_MARKUP_BYTES = 80  # of the element around a part
# The next level takes nearly twice as long, to save a fiftieth.
_COMPRESSION_LEVEL = 5


class Parts:
    """What is added is always kept. What is offered is kept while there is room."""

    def __init__(self, room: int) -> None:
        self.packed: dict[str, str] = {}
        self.slice_lengths: dict[str, int] = {}
        self.left_out: dict[str, None] = {}  # in words, each once
        self._room = room

    def add(self, name: str, value: Any) -> None:
        self._keep(name, _packed(orjson.dumps(value)))

    def add_numbers(self, name: str, numbers: Iterable[int]) -> None:
        self._keep(name, _packed(_byte_planes(numbers)))

    def offer(self, name: str, value: Any, in_words: str) -> bool:
        return self._offer(name, orjson.dumps(value), in_words)

    def offer_numbers(self, name: str, numbers: Iterable[int], in_words: str) -> bool:
        return self._offer(name, _byte_planes(numbers), in_words)

    def offer_list(self, name: str, values: Sequence[Any], in_words: str) -> None:
        """In slices, of which as many are kept as fit. A value in bytes is JSON already."""
        self.slice_lengths[name] = length = max(_SLICE_LENGTH, len(values) // 100)
        for number, start in enumerate(range(0, len(values), length)):
            some = values[start : start + length]
            text = b"[%b]" % b",".join(some) if type(some[0]) is bytes else orjson.dumps(some)
            if not self._offer(f"{name}/{number}", text, in_words):
                break

    def _offer(self, name: str, content: bytes, in_words: str) -> bool:
        packed = _packed(content)
        fits = len(packed) + _MARKUP_BYTES <= self._room
        if fits:
            self._keep(name, packed)
        else:
            self.left_out[in_words] = None
        return fits

    def _keep(self, name: str, packed: str) -> None:
        self.packed[name] = packed
        self._room -= len(packed) + _MARKUP_BYTES


def _packed(content: bytes) -> str:
    return b64encode(zlib.compress(content, _COMPRESSION_LEVEL)).decode()


def _byte_planes(numbers: Iterable[int]) -> bytes:
    """Every number's lowest byte, then every next one: the high bytes then compress to nothing."""
    content = array("I", numbers).tobytes()
    planes = [content[start::4] for start in range(4)]
    return b"".join(planes if sys.byteorder == "little" else planes[::-1])
