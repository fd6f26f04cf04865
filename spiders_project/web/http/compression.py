"""Decompression that stops at a limit, however far the data would expand."""
import sys
import zlib

from ...items import FaultError

OFFERED = "gzip, deflate"
GZIP_MAGIC = b"\x1f\x8b"
_HAS_CHECKSUM, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16  # a gzip header's flags
_TRAILER_BYTES, _LONGEST_HEADER = 8, 128 * 1024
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

    @property
    def has_ended(self) -> bool:
        """Whether the body is compressed, and the compressed stream is complete."""
        return bool(self._layers) and all(layer.ended for layer in self._layers)

    def finish(self) -> None:
        if self._taken and not all(layer.ended for layer in self._layers):
            raise FaultError("protocol", "The compressed body ends too soon.")

    def check_size(self, size: int) -> None:
        if size > self._limit:
            raise FaultError("too-large", f"The body is over the limit of {self._limit:,} bytes.")


class _Layer:
    """As in browsers, gzip's trailer is not checked: it is often wrong or absent."""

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
                trailer = 0 if self._stream is None else _TRAILER_BYTES
                start = data[trailer : trailer + 2]
                if trailer and len(start) == 2 and start != GZIP_MAGIC:
                    self._waiting = data[: trailer + 2]  # padding after the end
                    break
                if (first := _start_of_data(data, trailer)) is None:
                    self._waiting = data
                    break
                self._stream, data = zlib.decompressobj(_window_bits(start)), data[first:]
            try:
                pieces.append(self._stream.decompress(data, min(limit - self.size, sys.maxsize)))
            except zlib.error as error:
                raise FaultError("protocol", f"The compressed body is damaged ({error}).") from None
            self.size += len(pieces[-1])
            data = self._stream.unused_data
        return b"".join(pieces)


def _start_of_data(data: bytes, start: int) -> int | None:
    """Where any gzip header ends. None until enough has arrived to tell."""
    if not data.startswith(GZIP_MAGIC, start):
        return start if len(data) >= start + 2 else None
    flags, end = data[start + 3 : start + 4] or b"\0", start + 10
    if flags[0] & _HAS_EXTRA:
        end += 2 + int.from_bytes(data[end : end + 2], "little")
    for has_text in _HAS_NAME, _HAS_COMMENT:
        if flags[0] & has_text:
            end = data.find(b"\0", end) + 1 or len(data) + 1
    end += flags[0] & _HAS_CHECKSUM
    if len(data) - start > _LONGEST_HEADER < end - start:
        raise FaultError("protocol", "The compressed body is damaged (its header has no end).")
    return end if end <= len(data) else None


def _window_bits(start: bytes) -> int:
    """Servers send `deflate` with and without its zlib wrapper."""
    wrapped = start[0] & 0x0F == 8 and int.from_bytes(start, "big") % 31 == 0
    return zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS
