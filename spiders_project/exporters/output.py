"""What exporters need of a feed's file: its path, and text in its encoding."""
import codecs
import os
from io import RawIOBase
from pathlib import Path
from typing import IO, Any

from ..errors import UserError


def path_of(file: IO[bytes]) -> Path | None:
    """Where the feed will be, though the file may be a draft. None for a stream or an upload."""
    path = getattr(file, "target", None)
    if path is None and not hasattr(file, "delete"):  # an upload waits in a temporary file
        path = stored_path(file)
    return Path(path) if path else None


def stored_path(file: IO[bytes]) -> Path | None:
    """The file on disk that takes the very bytes that are written, if there is one."""
    name = getattr(file, "name", None)
    return Path(name) if isinstance(name, str | Path) and os.path.isfile(name) else None


def codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise UserError(f"A feed's encoding cannot be {encoding!r}: it is not known.") from None
    return codecs.lookup(encoding).name


class Recoded(RawIOBase):
    """Takes UTF-8 and writes another encoding, with one byte order mark at most.

    Each write stays one write, and closing leaves the file open.
    """

    def __init__(self, file: IO[bytes], encoding: str, errors: str) -> None:
        self._file = file
        self._encoder = codecs.getincrementalencoder(codec_name(encoding))(errors)
        self._mark = self._encoder.encode("")
        if (path := stored_path(file)) and path.stat().st_size:
            self._mark = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._mark:
            self._file.write(self._mark)
            self._mark = b""
        self._file.write(self._encoder.encode(str(data, "utf-8")))
        return len(data)
