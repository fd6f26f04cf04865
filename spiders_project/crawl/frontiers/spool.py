"""Rows that wait for their depth to be certain. A slow page can make them many."""
import pickle
from tempfile import TemporaryFile
from typing import IO, Iterator

from ...items import Row

_BYTES_IN_MEMORY = 16 * 1024**2


class Spool:
    def __init__(self) -> None:
        self._in_memory: dict[str, tuple[Row, int]] = {}
        self._size = 0
        self._offsets: dict[str, int] = {}
        self._file: IO[bytes] | None = None

    def __contains__(self, url: str) -> bool:
        return url in self._in_memory or url in self._offsets

    def __iter__(self) -> Iterator[Row]:
        return map(self.get, [*self._in_memory, *self._offsets])

    def put(self, row: Row) -> None:
        weight = row.weight
        if not self._in_memory or self._size + weight < _BYTES_IN_MEMORY:
            self._in_memory[row.url] = row, weight
            self._size += weight
            return
        self._file = self._file or TemporaryFile()
        self._offsets[row.url] = self._file.seek(0, 2)
        pickle.dump(row, self._file)

    def get(self, url: str) -> Row:
        if url in self._in_memory:
            return self._in_memory[url][0]
        assert self._file is not None
        self._file.seek(self._offsets[url])
        row: Row = pickle.load(self._file)
        return row

    def pop(self, url: str) -> Row:
        row = self.get(url)
        if url in self._in_memory:
            self._size -= self._in_memory.pop(url)[1]
        else:
            del self._offsets[url]
            if self._file and not self._offsets:
                self._file.truncate(0)
        return row
