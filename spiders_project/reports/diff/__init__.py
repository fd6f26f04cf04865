"""What changed between two crawls."""
from pathlib import Path

from ...errors import UserError
from ..audit import Audit, audit_of
from ..findings import Finding
from .addresses import Addresses, Sites, without_tokens
from .changes import Summary
from .comparison import compare
from .crawls import Crawl

_MOST_CHANGES = 300


def changes_since(audit: Audit) -> Summary | None:
    """What changed since the crawl that `since` names, for an audit of every finding.

    None if there is no such crawl, or if it can no longer be read.
    """
    record = audit.census.record
    if not record or not (since := record["arguments"].get("since")):
        return None
    try:
        with compare(Crawl.at(Path(since)), Crawl(audit.rows_path, record, audit)) as comparison:
            return comparison.summary(_MOST_CHANGES)
    except UserError:
        return None


def new_cases(audit: Audit, earlier: Path) -> list[Finding]:
    """The errors that the earlier crawl did not have, whether or not it looked for them."""
    errors = [each for each in audit.findings if each.kind.severity == "error"]
    if not errors:
        return []
    crawl = Crawl.at(earlier)
    before = audit_of(crawl.rows, crawl.record, {each.kind.code for each in errors})
    addresses = Addresses(*(Sites(each.census.rows.values()) for each in (before, audit)))
    known = {
        (finding.kind.code, without_tokens(addresses.key(case.url)))
        for finding in before.findings + before.ignored
        for case in finding.cases
    }
    new = []
    for finding in errors:
        cases = [
            case
            for case in finding.cases
            if (finding.kind.code, without_tokens(addresses.key(case.url))) not in known
        ]
        if cases:
            new.append(Finding(finding.kind, cases))
    return new
