"""Decompression that stops at a limit, however far the data would expand."""
import sys
import zlib

from ...items import FaultError

OFFERED = "gzip, deflate"
GZIP_MAGIC = b"\x1f\x8b"
_UNBOUNDED = ("br", "zstd", "compress")


class Inflater:
    """Undoes a body's content codings piece by piece, and raises FaultError when it cannot."""

    def __init__(self, content_encoding: str, limit: int) -> None:
        codings = [coding.strip() for coding in content_encoding.lower().split(",")]
        if unbounded := [coding for coding in codings if coding in _UNBOUNDED]:
            raise FaultError("protocol", f"The body is {unbounded[0]}, which was not asked for.")
        # Browsers pass over codings that mean nothing, such as `none` and `utf-8`.
        known = [coding for coding in codings if coding in ("gzip", "x-gzip", "deflate")]
        self._layers = [_Layer() for _ in known[:4]]
        self._limit = limit
        self._taken = self._given = 0

    def feed(self, data: bytes) -> bytes:
        self._taken += len(data)
        for layer in self._layers:
            data = layer.inflate(data, self._limit + 1)
            self.check_size(layer.size)
        self._given += len(data)
        self.check_size(max(self._taken, self._given))
        return data

    def finish(self) -> None:
        if self._taken and not all(layer.ended for layer in self._layers):
            raise FaultError("protocol", "The compressed body ends too soon.")

    def check_size(self, size: int) -> None:
        if size > self._limit:
            raise FaultError("too-large", f"The body is over the limit of {self._limit:,} bytes.")


class _Layer:
    def __init__(self) -> None:
        self._stream: "zlib._Decompress | None" = None
        self._waiting = b""
        self.size = 0

    @property
    def ended(self) -> bool:
        return self._stream is not None and self._stream.eof

    def inflate(self, data: bytes, limit: int) -> bytes:
        data, self._waiting, pieces = self._waiting + data, b"", []
        while data and self.size < limit:
            if self._stream is None or self._stream.eof:
                if len(data) < 2:
                    self._waiting = data
                    break
                if self._stream is not None and not data.startswith(GZIP_MAGIC):
                    break  # padding after the end
                self._stream = zlib.decompressobj(_window_bits(data))
            try:
                pieces.append(self._stream.decompress(data, min(limit - self.size, sys.maxsize)))
            except zlib.error as error:
                raise FaultError("protocol", f"The compressed body is damaged ({error}).") from None
            self.size += len(pieces[-1])
            data = self._stream.unused_data
        return b"".join(pieces)


def _window_bits(start: bytes) -> int:
    """Servers send `deflate` with and without its zlib wrapper."""
    wrapped = start[0] & 0x0F == 8 and int.from_bytes(start[:2], "big") % 31 == 0
    return 32 + zlib.MAX_WBITS if wrapped or start.startswith(GZIP_MAGIC) else -zlib.MAX_WBITS
