"""Opens the user's file, and refuses the formats that are not read."""
import gzip
import os
import shutil
import zlib
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import IO, Iterator
from zipfile import BadZipFile, ZipFile

from ..errors import UserError
from ..storage.files import text_lines, whole_lines
from ..web.http.compression import GZIP_MAGIC

MOST_UNZIPPED = 256 * 1024**2
_SAMPLED_LINES, _FEWEST_SAMPLED_LINES, _SAMPLED_SIZE = 200, 20, 1024**2

_OLD_OFFICE = "an Excel 97 workbook (.xls), another old Office file or one with a password"
_UNREAD_STARTS = {
    b"\xd0\xcf\x11\xe0": _OLD_OFFICE,
    b"%PDF-": "a PDF document (.pdf)",
    b"{\\rtf": "a rich text document (.rtf)",
    b"PAR1": "a Parquet file (.parquet)",
    b"SQLite format 3\0": "an SQLite database",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"\xfd7zXZ": "an xz archive (.xz)",
    b"7z\xbc\xaf": "a 7-Zip archive (.7z)",
    b"BZh91AY": "a bzip2 archive (.bz2)",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive (.zst)",
}
_UNREAD_ENDINGS = {
    ".xls": "an Excel 97 workbook (.xls)",
    ".xlsb": "a binary Excel workbook (.xlsb)",
    ".ods": "an OpenDocument spreadsheet (.ods)",
    ".odt": "an OpenDocument text (.odt)",
    ".numbers": "a Numbers spreadsheet (.numbers)",
    ".doc": "a Word document (.doc)",
    ".docx": "a Word document (.docx)",
    ".pptx": "a PowerPoint presentation (.pptx)",
    ".pdf": "a PDF document (.pdf)",
}
_TELLING_MEMBERS = {
    "xl/workbook.bin": _UNREAD_ENDINGS[".xlsb"],
    "word/document.xml": _UNREAD_ENDINGS[".docx"],
    "ppt/presentation.xml": _UNREAD_ENDINGS[".pptx"],
    "content.xml": "an OpenDocument file (.ods or .odt)",
}


@dataclass
class Source:
    """A file that can be read again and again, by one reader at a time."""

    file: IO[bytes]
    name: str  # for messages
    suffix: str
    encoding: str | None
    is_workbook: bool = False

    @property
    def size(self) -> int:
        return os.fstat(self.file.fileno()).st_size

    def rewound(self) -> IO[bytes]:
        self.file.seek(0)
        return self.file

    def lines(self) -> Iterator[str]:
        return text_lines(self.rewound(), self.encoding)

    def whole_lines(self) -> Iterator[str]:
        return whole_lines(self.rewound(), self.encoding)

    @cached_property
    def first_lines(self) -> list[str]:
        """Enough to tell the format, without holding a whole file of megabyte lines."""
        first, size = [], 0
        for line in self.lines():
            first.append(line)
            size += len(line)
            if len(first) >= (_FEWEST_SAMPLED_LINES if size > _SAMPLED_SIZE else _SAMPLED_LINES):
                break
        return first


@contextmanager
def open_source(path: str, encoding: str | None) -> Iterator[Source]:
    """`-` is standard input."""
    if path != "-" and os.path.isdir(path):
        raise UserError("The argument file names a directory. The folder spider reads those.")
    name = "standard input" if path == "-" else path
    suffix = PurePath(path.lower().removesuffix(".gz")).suffix
    with ExitStack() as stack:
        try:
            file: IO[bytes] = open(0 if path == "-" else path, "rb", closefd=path != "-")
        except OSError as error:
            raise UserError(f"{name} cannot be read: {error.strerror}.") from None
        source = Source(stack.enter_context(file), name, suffix, encoding)
        if path == "-" or not file.seekable():
            source.file = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(file, source.file)
        if source.rewound().read(2) == GZIP_MAGIC:
            source.file = _unzip(source, stack.enter_context(TemporaryFile()))
        start = source.rewound().read(16)
        if not start:
            raise UserError(f"No URL was found in {name}: it is empty.")
        if start.startswith(b"PK\3\4"):
            _check_workbook(source)
            source.is_workbook = True
        else:
            by_start = (kind for magic, kind in _UNREAD_STARTS.items() if start.startswith(magic))
            if kind := next(by_start, _UNREAD_ENDINGS.get(suffix)):
                raise _unread(source, kind)
        yield source


def _unzip(source: Source, copy: IO[bytes]) -> IO[bytes]:
    try:
        with gzip.open(source.rewound()) as packed:
            while block := packed.read(1024**2):
                copy.write(block)
                _check_size(source, copy.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{source.name} is a damaged gzip file.") from None
    return copy


def _check_workbook(source: Source) -> None:
    try:
        members = ZipFile(source.rewound()).infolist()
    except (BadZipFile, NotImplementedError, ValueError):
        raise UserError(f"{source.name} is a damaged or incomplete workbook or zip file.") from None
    names = {member.filename for member in members}
    by_member = next((kind for name, kind in _TELLING_MEMBERS.items() if name in names), None)
    if by_member or "[Content_Types].xml" not in names:
        kind = _UNREAD_ENDINGS.get(source.suffix) or by_member or "a zip archive (.zip)"
        raise _unread(source, kind)
    # zipfile gives no more of a member than its stated size.
    _check_size(source, sum(member.file_size for member in members))


def _check_size(source: Source, size: int) -> None:
    if size > MOST_UNZIPPED:
        raise UserError(
            f"{source.name} is too large: the limit is {MOST_UNZIPPED // 1024**2} MB after"
            " unzipping. Plain CSV and text have no limit."
        )


def _unread(source: Source, kind: str) -> UserError:
    return UserError(
        f"{source.name} is {kind}, which is not read. Save its content as .xlsx, .csv or text."
    )
