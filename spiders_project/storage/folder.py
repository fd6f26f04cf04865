"""The crawl folder. Its rows are the crawl's whole state, so nothing can disagree with them."""
import fcntl
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Iterator

from .. import __version__
from ..errors import UserError
from ..items import Row, now
from .files import append_whole, replacing
from .rows import json_line, keep_whole_lines, read_rows
from .tables import TABLE_NAMES
from .version import FORMAT_VERSION

if TYPE_CHECKING:
    from .warc import ArchiveWriter

ROWS = "pages.jsonl"
RECORD = "crawl.json"
REPORT = "report.html"
FINDINGS = "findings.csv"
ARCHIVE = "archive.warc.gz"
INDEX = "search.sqlite"
_WAITING = "waiting.jsonl"

Record = dict[str, Any]  # the content of crawl.json


def new_record(spider: str, arguments: dict[str, str], needs_auth: bool) -> Record:
    return {
        "format_version": FORMAT_VERSION,
        "sitecensus": __version__,
        "spider": spider,
        "arguments": arguments,
        "needs_auth": needs_auth,
        "started_at": now(),
        "ended_at": None,
        "finished": False,
        "limited_by": [],
        "counts": {},
    }


def read_record(folder: Path) -> Record | None:
    try:
        record: Record = json.loads((folder / RECORD).read_bytes())
        version = int(record["format_version"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{folder / RECORD} is damaged, or is not Sitecensus's.") from None
    if version > FORMAT_VERSION:
        raise UserError(f"{folder} was written by a later Sitecensus. Upgrade to open it.")
    return record


class CrawlFolder:
    """A crawl folder open for writing, and locked against other processes."""

    def __init__(self, path: Path, record: Record, resume: bool) -> None:
        self.path = path
        self._archive: ArchiveWriter | None = None
        if not (resume and read_record(path)):
            self._refuse_if_used()
        path.mkdir(parents=True, exist_ok=True)
        self._rows = (path / ROWS).open("ab", buffering=0)
        try:
            fcntl.flock(self._rows, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another process is writing to {path}.") from None
        stored = read_record(path) or record
        if stored.get("gave_no_page"):  # there is nothing to carry on from, so it starts afresh
            stored = record
            self._rows.truncate(0)
        if stored.get("reading") != record.get("reading"):  # two releases have read its pages
            stored["reading"] = None
        self.record: Record = {
            **record,
            **stored,
            "arguments": record["arguments"],
            "ended_at": None,
        }
        self._has_failed = False
        self.write_record()
        for draft in path.glob(".*.part"):  # left by a run that was killed
            draft.unlink()
        self._open_archive(keep_whole_lines(path / ROWS))

    def rows(self) -> Iterator[Row]:
        return read_rows(self.path / ROWS)

    def add(self, row: Row) -> None:
        if self._has_failed:  # a torn line can be mended only while it is the last
            raise UserError(f"{self.path} could not be written.")
        self._has_failed = True
        # The archive first: a row on disk then proves that its records are whole.
        if self._archive:
            self._archive.add(row)
        append_whole(self._rows, json_line(row))
        self._has_failed = False

    def keep_waiting_rows(self, rows: Iterable[Row]) -> None:
        """Pages that were fetched, and whose depth was not yet certain when the run stopped."""
        with suppress(OSError), replacing(
            self.path / _WAITING
        ) as draft:  # or they are fetched again
            with draft.open("wb") as file:
                file.writelines(map(json_line, rows))
        if (self.path / _WAITING).exists() and not (self.path / _WAITING).stat().st_size:
            (self.path / _WAITING).unlink()

    def take_waiting_rows(self) -> Iterator[Row]:
        if (self.path / _WAITING).exists():
            yield from read_rows(self.path / _WAITING)
            (self.path / _WAITING).unlink()

    def write_record(self) -> None:
        with replacing(self.path / RECORD) as draft:
            draft.write_text(json.dumps(self.record, indent=2) + "\n")

    def close(self) -> None:
        if self._archive:
            self._archive.close()
        self._rows.close()

    def _refuse_if_used(self) -> None:
        if read_record(self.path):
            raise UserError(
                f"{self.path} already holds a crawl. Name another folder."
                " A stopped `crawl` carries on there with -a resume=true."
            )
        for name in (ROWS, REPORT, FINDINGS, ARCHIVE, *TABLE_NAMES):
            if (self.path / name).is_file() and (self.path / name).stat().st_size:
                raise UserError(f"{self.path} already holds {name}. Name another folder.")

    def _open_archive(self, row_count: int) -> None:
        if "archive" in self.record["arguments"]:
            from .warc import ArchiveWriter, keep_first_rows  # few crawls need warcio

            archived = keep_first_rows(self.path / ARCHIVE, row_count)
            if archived < row_count:  # the power failed; those URLs are fetched again
                keep_whole_lines(self.path / ROWS, archived)
            self._archive = ArchiveWriter(self.path / ARCHIVE, self.record["arguments"])
