"""An HTTP/1 answer, read as leniently as a browser reads it. It does no I/O.

aiohttp's and Twisted's parsers both reject answers that browsers accept.

Some servers send a body after HEAD's answer, late enough to pass for the next answer. So the
answer after a HEAD counts only if it is dated now, as no stored file is.
"""
import re
import time
from codecs import BOM_UTF8

from ...items import FaultError
from .chunks import Chunks
from .media import parse_head
from .verdict import epoch_seconds

MAX_HEAD_BYTES = 256 * 1024

_DATED_NOW_SECONDS = 60
_HEAD_END = re.compile(rb"\n\r?\n")
_HEAD_WITHOUT_END = re.compile(rb"\n\Z|\n<")  # as against one that was cut in a header
_LENGTH = re.compile("[0-9]{1,18}")


class Reply:
    def __init__(self, is_to_head: bool = False, follows_head: bool = False) -> None:
        self.status: int | None = None  # once the head is complete
        self.head = b""
        self.headers: dict[str, list[str]] = {}
        self.pieces: list[bytes] = []  # of the body, for the reader to take
        self.has_ended = False
        self.was_cut = False
        self.keeps_connection = True
        self.is_to_head, self.follows_head = is_to_head, follows_head
        self._left: int | None = None  # None when the body's length is not announced
        self._chunks: Chunks | None = None

    def feed(self, data: bytes) -> None:
        """Raises FaultError. Surplus bytes end the connection, lest they pass for an answer."""
        if self.status is None:
            data = self._take_head(self.head + data)
        if not data:
            return
        if self.has_ended:
            body, surplus = b"", data
        elif self._chunks:
            body = self._chunks.read(data)
            self.has_ended = self._chunks.ended
            surplus = self._chunks.rest if self.has_ended else b""
        elif self._left is not None:
            body, surplus = data[: self._left], data[self._left :]
            self._left -= len(body)
            self.has_ended = not self._left
        else:
            body, surplus = data, b""
        if body:
            self.pieces.append(body)
        if surplus:
            self.keeps_connection = False

    def feed_end(self, is_clean: bool, is_secure: bool) -> None:
        """The connection has closed. Raises FaultError."""
        self.keeps_connection = False
        if self.status is None and is_clean and not is_secure:
            if _HEAD_WITHOUT_END.search(self.head):
                self._take_head(self.head + b"\n\n")  # over plain http, browsers take what has come
        if not self.has_ended:
            self.has_ended = True
            self.was_cut = not is_clean or bool(self._chunks or self._left)

    def _take_head(self, data: bytes) -> bytes:
        """Returns what follows the head, once that is complete."""
        while True:
            self.head = data = data.removeprefix(BOM_UTF8).lstrip()
            if data[:5].upper() != b"HTTP/"[: len(data)]:
                raise FaultError("protocol", "The answer is not HTTP.")
            end = _HEAD_END.search(data, 0, MAX_HEAD_BYTES)
            if end is None:
                if len(data) > MAX_HEAD_BYTES:
                    raise FaultError("protocol", f"The headers are over {MAX_HEAD_BYTES:,} bytes.")
                return b""
            self.head, data = data[: end.end()], data[end.end() :]
            status, self.headers = parse_head(self.head)
            if status is None:
                raise FaultError("protocol", "The answer has no valid status line.")
            if status >= 200:
                break
        if self.follows_head and not self._is_dated_now():
            raise FaultError("protocol", "The answer may be the body of an earlier one.")
        self._find_framing(status, len(data))
        self.status, self.has_ended = status, self._left == 0
        return data

    def _find_framing(self, status: int, arrived: int) -> None:
        connection, is_old = self._joined("connection"), self.head[5:8] != b"1.1"
        lengths = {length.strip() for length in self._joined("content-length").split(",")}
        if self.is_to_head or status in (204, 304):
            self._left = 0
        elif not is_old and "chunked" in self._joined("transfer-encoding"):
            self._chunks = Chunks()
        elif len(lengths) > 1:
            raise FaultError("protocol", "The answer has Content-Length headers that disagree.")
        elif _LENGTH.fullmatch(length := lengths.pop()):
            # A gzip stream that outruns its length says itself where it ends.
            if arrived <= int(length) or "gzip" not in self._joined("content-encoding"):
                self._left = int(length)
        closes = "close" in connection or (is_old and "keep-alive" not in connection)
        if closes or (self.is_to_head and not self._is_dated_now()):
            self.keeps_connection = False

    def _is_dated_now(self) -> bool:
        date = epoch_seconds(self.headers.get("date", [""])[-1])
        return date is not None and abs(date - time.time()) < _DATED_NOW_SECONDS

    def _joined(self, name: str) -> str:
        return ",".join(self.headers.get(name, ())).lower()
