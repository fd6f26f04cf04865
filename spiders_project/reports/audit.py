"""A crawl's audit: all that the report, the tables and the gate say, worked out once."""
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Container, Iterable

from ..errors import UserError
from ..storage.folder import ROWS, Record, read_record
from ..storage.rows import read_rows
from ..storage.tables import new_table
from . import checks  # noqa: F401 (importing them registers their findings)
from .census import Census
from .coverage import Coverage, coverage_of
from .findings import KINDS, Finding, findings_of


@dataclass
class Audit:
    rows_path: Path
    census: Census
    findings: list[Finding]
    ignored: list[Finding]  # the cases that `ignore` sets apart
    idle_ignores: list[str]  # those that matched nothing
    coverage: Coverage


def load_audit(path: Path) -> Audit:
    """Of a crawl folder, its rows file, or a JSON feed."""
    rows = path / ROWS if path.is_dir() else path
    return audit_of(rows, read_record(rows.parent) if rows.name == ROWS else None)


def audit_of(rows: Path, record: Record | None, codes: Container[str] | None = None) -> Audit:
    """With `codes`, only those findings are looked for."""
    census = Census(lambda: read_rows(rows), record)
    if not census.rows:
        raise UserError(f"{rows} holds no rows.")
    findings = findings_of(census, codes)
    ignores = record["arguments"].get("ignore", "").splitlines() if record else []
    return Audit(rows, census, *_set_apart(findings, ignores), coverage_of(census))


def write_findings(audit: Audit, path: Path) -> None:
    header = ("finding", "severity", "url", "detail", "found_on", "anchor_text")
    with new_table(path, header) as write_line:
        for finding in audit.findings:
            for case in finding.cases:
                start = (finding.kind.code, finding.kind.severity, case.url, case.detail)
                for source in case.sources or [("", "")]:
                    write_line(start + source)


def ignore_rule(written: str) -> tuple[str | None, re.Pattern[str]]:
    """The code of the finding that it is for, if only one, and what to look for in a URL."""
    code, _, pattern = written.partition(":")
    if any(kind.code == code for kind in KINDS):
        return code, re.compile(pattern)
    return None, re.compile(written)


def _set_apart(
    findings: list[Finding], ignores: Iterable[str]
) -> tuple[list[Finding], list[Finding], list[str]]:
    rules = {written: ignore_rule(written) for written in ignores}
    kept, ignored, used = [], [], set()
    for finding in findings if rules else ():
        kept.append(Finding(finding.kind, []))
        ignored.append(Finding(finding.kind, []))
        for case in finding.cases:
            matching = {
                written
                for written, (code, pattern) in rules.items()
                if code in (None, finding.kind.code) and pattern.search(case.url)
            }
            (ignored if matching else kept)[-1].cases.append(case)
            used |= matching
    return (
        [each for each in kept if each.cases] if rules else findings,
        [each for each in ignored if each.cases],
        [written for written in rules if written not in used],
    )
