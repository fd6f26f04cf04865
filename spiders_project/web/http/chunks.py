"""Chunked bodies as browsers read them, bare LFs and trailers included."""
import re

from ...items import FaultError

_SIZE = re.compile(rb"([0-9A-Fa-f]{1,16})\s*(?:;.*)?", re.S)
_LONGEST_LINE = 16 * 1024
_MALFORMED = ("protocol", "The body's chunks are malformed.")


class Chunks:
    def __init__(self) -> None:
        self.ended = False
        self.rest = b""  # an unfinished line, or whatever followed the end
        self._left = 0
        self._in_trailer = False

    def read(self, data: bytes) -> bytes:
        """The next part of the body. Raises FaultError."""
        data, position, pieces = self.rest + data, 0, []
        while position < len(data) and not self.ended:
            if self._left:
                pieces.append(data[position : position + self._left])
                position += len(pieces[-1])
                self._left -= len(pieces[-1])
            elif line_end := data.find(b"\n", position) + 1:
                self._read_line(data[position:line_end].strip())
                position = line_end
            elif len(data) - position > _LONGEST_LINE:
                raise FaultError(*_MALFORMED)
            else:
                break
        self.rest = data[position:]
        return b"".join(pieces)

    def _read_line(self, line: bytes) -> None:
        if self._in_trailer:
            self.ended = not line
        elif line:
            if not (size := _SIZE.fullmatch(line)):
                raise FaultError(*_MALFORMED)
            self._left = int(size[1], 16)
            self._in_trailer = not self._left
