"""Reading users' text files, and writing a file whole or not at all."""
import os
from contextlib import contextmanager
from functools import partial
from io import IncrementalNewlineDecoder, StringIO
from itertools import chain
from pathlib import Path
from typing import IO, Iterator

from ..web.encodings.charset import choose, is_plain_ascii
from ..web.encodings.webcodecs import Decoder

_BLOCK = 1024**2


def text_blocks(
    file: IO[bytes], given_encoding: str | None, translate: bool = True
) -> Iterator[str]:
    """A file's text in pieces, its encoding chosen as a page's is. `translate` ends lines in LF."""
    line_ends = IncrementalNewlineDecoder(None, translate)
    blocks = iter(partial(file.read, _BLOCK), b"")
    for block in blocks:
        if is_plain_ascii(block) and b"\0" not in block and b"\x1b" not in block[-2:]:
            yield line_ends.decode(block.decode())
            continue
        block += next(blocks, b"")
        decoder = Decoder(choose(block, None, None, given_encoding).encoding)
        yield line_ends.decode(decoder.decode(block).removeprefix("\ufeff"))
        for later in chain(blocks, [b""]):
            yield line_ends.decode(decoder.decode(later, final=not later))
    yield line_ends.decode("", final=True)


def text_lines(file: IO[bytes], given_encoding: str | None) -> Iterator[str]:
    """The lines without their ends. One of several megabytes comes in parts, cut between URLs."""
    rest = ""
    for block in text_blocks(file, given_encoding):
        *lines, rest = (rest + block).split("\n")
        yield from lines
        if len(rest) > 2 * _BLOCK:
            cut = rest.rfind(" ", _BLOCK)
            cut = max(cut if cut > 0 else rest.rfind("http", _BLOCK), 0) or len(rest)
            yield rest[:cut]
            rest = rest[cut:]
    yield rest


def whole_lines(file: IO[bytes], given_encoding: str | None) -> Iterator[str]:
    """The lines, however long, each with the end that it has in the file."""
    pieces: list[str] = []
    for block in text_blocks(file, given_encoding, translate=False):
        for piece in StringIO(block, newline=""):
            pieces.append(piece)
            if piece.endswith(("\n", "\r")):
                yield "".join(pieces)
                pieces.clear()
    if pieces:
        yield "".join(pieces)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` only if all goes well."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append_whole(file: IO[bytes], data: bytes) -> None:
    """For an unbuffered file, whose `write` may stop short on a nearly full disk."""
    while data:
        data = data[file.write(data) :]
