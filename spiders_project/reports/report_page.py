"""Writes report.html."""
import hashlib
import re
from base64 import b64encode
from collections import Counter
from pathlib import Path
from typing import Sequence

from markupsafe import Markup

from .. import __version__
from ..storage.files import replacing
from ..web.urls import origin_of
from .audit import Audit
from .census import Census
from .charts import tiles_and_charts
from .diff import changes_since
from .rendering import render, resource
from .report_data import report_data
from .report_data.cases import is_group, listed_findings
from .verdict import broken_elsewhere, verdict_of

LIBRARIES = ("preact", "htm", "fflate")
# Each comes after those that it imports.
SCRIPTS = (
    "parts rows wording route csv widgets faults links folders query"
    " table-view url-sections url-view findings-view tree-view main"
).split()
_IMPORT_OR_EXPORT = re.compile(r"^import [^;]*;\n|^export ", re.M)


def write_report(audit: Audit, report: Path, companions: Sequence[str] = ()) -> None:
    """`companions` are the digests of the files written with it: see report_files.py."""
    census, rows = audit.census, audit.rows_path
    site, script = _main_site(census), _script()
    findings = listed_findings(audit)
    data = report_data(audit, findings)
    tiles, charts = tiles_and_charts(census)
    with replacing(report) as draft, draft.open("wb") as file:
        render(
            "report.html",
            file,
            site=site,
            name=site.partition("://")[2] or rows.absolute().parent.name,
            date=max(row.fetched_at or "" for row in census.rows.values())[:10],
            verdict=verdict_of(audit),
            coverage=audit.coverage,
            broken_elsewhere=broken_elsewhere(audit),
            tiles=tiles,
            charts=charts,
            findings=findings,
            is_group=is_group,
            data=data,
            rows=census.rows,
            since=census.record and census.record["arguments"].get("since"),
            changes=changes_since(audit),
            companions=companions,
            rows_file=rows.name,
            script=Markup(script),
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            version=__version__,
        )


def _main_site(census: Census) -> str:
    """The origin of nearly all the pages, which the report need not repeat in every URL."""
    origins = Counter(origin_of(row.url) for row in census.pages or census.rows.values())
    origin, count = origins.most_common(1)[0]
    return str(origin) if origin and 2 * count > origins.total() else ""


def _script() -> str:
    """The modules as one script. They share a scope, so their top-level names must differ."""
    libraries = [
        "/*! {}\n{}*/\n{}\n;".format(
            name, resource(f"vendor/{name}-LICENSE.txt"), resource(f"vendor/{name}.js")
        )
        for name in LIBRARIES
    ]
    modules = [_IMPORT_OR_EXPORT.sub("", resource(f"scripts/{name}.js")) for name in SCRIPTS]
    script = "\n".join([*libraries, '(() => {\n"use strict";', *modules, "})();"])
    return script.replace("\r\n", "\n")  # as a browser does before it checks the hash
