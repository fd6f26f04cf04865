"""Writes report.html and findings.csv from rows."""
import hashlib
from base64 import b64encode
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from markupsafe import Markup

from .. import __version__
from ..errors import UserError
from ..items import OUTCOMES
from ..storage.files import replacing
from ..storage.folder import FINDINGS, Record
from ..storage.rows import read_rows
from ..storage.tables import new_table
from ..web.urls import origin_of
from .census import Census
from .charts import charts_of
from .checks import links, pages  # noqa: F401 (importing them registers their findings)
from .findings import Finding, findings_of
from .rendering import render, resource

CASES_SHOWN = 100
SOURCES_SHOWN = 5
TABLE_ROWS = 200_000
_LONGEST_TITLE = 200
_WORST_FIRST = ("broken", "blocked", "skipped", "redirect", "ok")


def write_report(rows: Path, report: Path, record: Record | None) -> None:
    census = Census(lambda: read_rows(rows))
    if not census.rows:
        raise UserError(f"{rows} holds no rows.")
    findings = findings_of(census)
    if record and "depth" in record["limited_by"]:  # the links to them may lie deeper
        findings = [each for each in findings if each.kind.code != "orphan"]
    report.parent.mkdir(parents=True, exist_ok=True)
    _write_findings(report.with_name(FINDINGS), findings)
    site = _main_site(census)
    script = resource("table.js")
    with replacing(report) as draft, draft.open("wb") as file:
        render(
            "report.html",
            file,
            site=site,
            name=site.partition("://")[2] or rows.absolute().parent.name,
            date=max(row.fetched_at or "" for row in census.rows.values())[:10],
            caveats=_caveats(census, record),
            total=len(census.rows),
            pages=len(census.pages),
            outcomes={
                **dict.fromkeys(OUTCOMES, 0),
                **Counter(row.outcome for row in census.rows.values()),
            },
            charts=charts_of(census),
            findings=findings,
            table=_table_json(census),
            rows_file=rows.name,
            limits={"cases": CASES_SHOWN, "sources": SOURCES_SHOWN, "table": TABLE_ROWS},
            script=Markup(script),
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            version=__version__,
        )


def _write_findings(path: Path, findings: list[Finding]) -> None:
    header = ("finding", "severity", "url", "detail", "found_on", "anchor_text")
    with new_table(path, header) as write_line:
        for finding in findings:
            for case in finding.cases:
                start = (finding.kind.code, finding.kind.severity, case.url, case.detail)
                for source in case.sources or [("", "")]:
                    write_line(start + source)


def _main_site(census: Census) -> str:
    """The origin of nearly all the pages, which the report need not repeat in every URL."""
    origins = Counter(origin_of(row.url) for row in census.pages or census.rows.values())
    origin, count = origins.most_common(1)[0]
    return str(origin) if origin and 2 * count > origins.total() else ""


def _caveats(census: Census, record: Record | None) -> list[str]:
    if record is None or record["spider"] == "replay":
        # Bare rows do not say how their crawl ended, but links without a row show it.
        sites = {origin_of(row.url) for row in census.pages if row.internal} - {None}
        missing = sum(url not in census.rows and origin_of(url) in sites for url in census.inlinks)
        partial = (
            f"Linked URLs of this site with no row: {missing:,}."
            " The crawl was stopped or limited, or their pages say nofollow."
        )
        return [partial] if missing else []
    caveats = []
    if not record["finished"]:
        caveats.append("This crawl was stopped before it finished, so part of the site is missing.")
    arguments = record["arguments"]
    limits = [
        *record["limited_by"],
        *(name for name in ("include", "exclude") if name in arguments),
    ]
    if limits:
        named = " and ".join(f"{name}={arguments[name]}" for name in limits)
        caveats.append(f"This crawl was limited by {named}, so part of the site may be missing.")
    if "check" in arguments:
        unchecked = "other sites" if arguments["check"] == "internal" else "assets and other sites"
        caveats.append(f"Links to {unchecked} were not checked.")
    return caveats


def _table_json(census: Census) -> Markup:
    # If the table cannot hold them all, the URLs in trouble are the ones to keep.
    rows = sorted(census.rows.values(), key=lambda row: _WORST_FIRST.index(row.outcome))
    table: list[Any] = [
        (
            row.url,
            row.outcome,
            row.cause or row.status,
            (row.title or "")[:_LONGEST_TITLE],
            row.content_type,
            row.depth,
            census.inlinks[row.url],
            row.size,
            row.elapsed_ms,
        )
        for row in islice(rows, TABLE_ROWS)
    ]
    # With no < in it, the text cannot end its script element.
    return Markup(orjson.dumps(table).decode().replace("<", "\\u003c"))
