"""A report and the files beside it, written without replacing any that are someone else's.

A report lists the digests of the files that were written with it. Apart from the crawl's own,
only a file that it lists, and so has not been edited since, may be replaced.
"""
import hashlib
import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import UserError
from ..storage.folder import FINDINGS, ROWS, read_record
from .audit import Audit, write_findings
from .report_page import write_report
from .tables import write_tables

_REPORT_HEAD = re.compile(
    r"default-src 'none'[^>]*>\s*"
    r'(?:<meta name="companions" content="(.*)">\s*)?<title>Audit of '
)
_MOST_LISTED = 200
_FINDINGS_HEAD = "\ufefffinding,severity,url,detail,found_on,anchor_text"


class ReportFiles:
    def __init__(self, report: Path, rows: Path) -> None:
        """Raises UserError if the report may not go there."""
        self._report, self._folder = report, report.parent
        if report.suffix.lower() not in (".html", ".htm"):
            raise UserError(f"The report is HTML, so -o must end in .html, and {report} does not.")
        self._record = read_record(self._folder)
        if self._record and not rows.samefile(self._folder / ROWS):
            raise UserError(f"{self._folder} holds another crawl. Use another -o.")
        head = _head_of(report)
        earlier = _REPORT_HEAD.search(head)
        if head and not earlier:
            raise UserError(f"{report} is not a Sitecensus report. Move it, or use another -o.")
        self._listed = (earlier[1] or "").split() if earlier else []
        findings = self._folder / FINDINGS
        # The first release's reports list nothing, and always had this one beside them.
        if earlier and earlier[1] is None and _head_of(findings).startswith(_FINDINGS_HEAD):
            self._listed.append(_digest(findings))

    def write(self, audit: Audit, table_format: str | None) -> list[Path]:
        """Returns the paths written. If one is refused, none is."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".report-", dir=self._folder) as scratch:
            write_findings(audit, Path(scratch, FINDINGS))
            if table_format:
                write_tables(audit, Path(scratch), table_format)
            places = {draft: self._place_for(draft) for draft in sorted(Path(scratch).iterdir())}
            digests = [_digest(draft, place.name) for draft, place in places.items()]
            # Tables of another format, from an earlier run, stay this report's.
            companions = list(dict.fromkeys([*digests, *self._listed]))[:_MOST_LISTED]
            write_report(audit, self._report, companions=companions)
            return [self._report, *(draft.replace(place) for draft, place in places.items())]

    def _place_for(self, draft: Path) -> Path:
        """The usual name, or else one that starts with the report's."""
        places = [self._folder / name for name in (draft.name, f"{self._report.stem}.{draft.name}")]
        if self._is_the_crawls(draft):
            return places[0]
        own = [place for place in places if place.is_file() and _digest(place) in self._listed]
        if free := own or [place for place in places if not place.exists()]:
            return free[0]
        raise UserError(
            f"{places[0]} and {places[1]} were not written with {self._report.name}, or have been"
            " edited since. Move one, or use another -o."
        )

    def _is_the_crawls(self, draft: Path) -> bool:
        """Whether this is the crawl's folder, and the crawl itself writes a file of that name."""
        if not self._record:
            return False
        return draft.name == FINDINGS or draft.suffix[1:] == self._record["arguments"].get("format")


def _head_of(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(8192)


def _digest(path: Path, name: str | None = None) -> str:
    """Of the name too: another report's file may have the same content."""
    digest = hashlib.sha256(bytes(Path(name or path.name)))
    with path.open("rb") as file:
        for block in iter(partial(file.read, 1024**2), b""):
            digest.update(block)
    return digest.hexdigest()[:16]
