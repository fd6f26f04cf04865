"""The sentence at the top of the report, which never claims more than was checked."""
from collections import Counter
from typing import NamedTuple

from ..web.text import counted
from .audit import Audit


class Verdict(NamedTuple):
    tone: str
    text: str
    address: str | None = None  # of the view that lists what it counts


def verdict_of(audit: Audit) -> Verdict:
    cases: Counter[str] = Counter()
    for finding in audit.findings:
        cases[finding.kind.severity] += len(finding.cases)
    if cases["error"]:
        text = f"Needs attention: {counted(cases['error'], 'error')} to fix."
        return Verdict("error", text, "#findings?severity=error")
    if doubt := _doubt(audit):
        return Verdict("warning", f"Inconclusive: {doubt}.")
    is_partial = bool(audit.coverage.gaps or audit.ignored)
    where = " in what was checked" if audit.coverage.gaps else ""
    where += ", apart from any that are ignored" if audit.ignored else ""
    if cases["warning"]:
        text = f"No errors{where}, and {counted(cases['warning'], 'warning')} to clear."
        return Verdict("warning", text, "#findings?severity=warning")
    if is_partial:
        return Verdict("notice", f"No errors or warnings{where}.")
    return Verdict("ok", "Healthy: no errors and no warnings.")


def _doubt(audit: Audit) -> str | None:
    """Why finding no error says little about the site."""
    census, coverage = audit.census, audit.coverage
    if 2 * coverage.checked <= len(census.rows):
        return "too many URLs were blocked or skipped"
    if not coverage.is_whole:
        return "the crawl did not cover the site"
    if any(each.kind.code == "needs-javascript" for each in audit.findings):
        return "some pages need JavaScript, so their links were not seen"
    if not census.pages:
        return "no page was read, so only the state of each URL is known"
    if all(page.url.startswith("file:") for page in census.pages):
        return "saved pages were read, but their links were not checked"
    return None


def broken_elsewhere(audit: Audit) -> list[tuple[str, str | None]]:
    """Where the broken URLs are listed, if the finding `broken` does not have them all.

    Each phrase comes with the key of the finding that it speaks of.
    """
    rest = {url for url, row in audit.census.rows.items() if row.outcome == "broken"}
    phrases: list[tuple[str, str | None]] = []
    listings = [(each, "") for each in audit.findings] + [
        (each, "ignored-") for each in audit.ignored
    ]
    for finding, prefix in sorted(listings, key=lambda each: each[0].kind.code != "broken"):
        if rest and (listed := rest.intersection(case.url for case in finding.cases)):
            rest -= listed
            place = f"{'ignored among' if prefix else 'under'} “{finding.kind.title}”"
            phrases.append((f"{len(listed):,} {place}", prefix + finding.kind.code))
    ends = rest & {row.final_url for row in audit.census.rows.values() if row.redirects}
    for urls, how in (
        (ends, "reached only through a redirect"),
        (rest - ends, "named only in tags"),
    ):
        if urls:
            phrases.append((f"{len(urls):,} {how}", None))
    return [] if [key for _, key in phrases] == ["broken"] else phrases
