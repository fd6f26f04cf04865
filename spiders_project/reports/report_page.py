"""Writes report.html."""
import hashlib
from base64 import b64encode
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from markupsafe import Markup

from .. import __version__
from ..items import OUTCOMES
from ..storage.files import replacing
from ..web.urls import origin_of
from .audit import Audit
from .census import Census
from .charts import charts_of
from .rendering import render, resource

CASES_SHOWN = 100
SOURCES_SHOWN = 5
TABLE_ROWS = 200_000
_LONGEST_TITLE = 200
_WORST_FIRST = ("broken", "blocked", "skipped", "redirect", "ok")


def write_report(audit: Audit, report: Path) -> None:
    census, findings, rows = audit.census, audit.findings, audit.rows_path
    site = _main_site(census)
    script = resource("table.js")
    with replacing(report) as draft, draft.open("wb") as file:
        render(
            "report.html",
            file,
            site=site,
            name=site.partition("://")[2] or rows.absolute().parent.name,
            date=max(row.fetched_at or "" for row in census.rows.values())[:10],
            caveats=audit.coverage.gaps,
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


def _main_site(census: Census) -> str:
    """The origin of nearly all the pages, which the report need not repeat in every URL."""
    origins = Counter(origin_of(row.url) for row in census.pages or census.rows.values())
    origin, count = origins.most_common(1)[0]
    return str(origin) if origin and 2 * count > origins.total() else ""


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
