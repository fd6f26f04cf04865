"""Gathers a body as it arrives from a server, a file or an archive."""
from ...items import Exchange
from .compression import Inflater
from .media import SNIFFED_BYTES, starts_like_page


class Body:
    """Decompresses within the size limit, and notices early that a body is no page."""

    def __init__(self, exchange: Exchange, limit: int, pages_only: bool = True) -> None:
        self._exchange = exchange
        self._inflater = Inflater(",".join(exchange.headers.get("content-encoding", ())), limit)
        self._unsniffed = pages_only
        self._pieces: list[bytes] = []
        self.size = 0
        self.wanted = True

    def add(self, data: bytes) -> None:
        self._pieces.append(self._inflater.feed(data))
        self.size += len(self._pieces[-1])
        if self.size >= SNIFFED_BYTES:
            self._sniff()

    def expect(self, size: int | None) -> None:
        """Refuses a body by its announced size, before it is downloaded."""
        self._inflater.check_size(size or 0)

    @property
    def is_complete_stream(self) -> bool:
        return self._inflater.has_ended

    def so_far(self) -> bytes:
        return b"".join(self._pieces)

    def finish(self) -> bytes | None:
        """The whole body, or None if it is no page."""
        if self.wanted:
            self._inflater.finish()
            self._sniff()
        return self.so_far() if self.wanted else None

    def _sniff(self) -> None:
        if self._unsniffed:
            self._unsniffed = False
            self.wanted = starts_like_page(self._exchange, self.so_far())
