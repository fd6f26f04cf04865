"""Findings about a redirect map: a list that says where each old URL should end."""
from typing import Iterator

from ...items import Row
from ...web.indexing import is_same_url
from ..census import Census
from ..findings import Case, finding
from ..selection import is_home

_TEMPORARY = (302, 303, 307)
_FEWEST_SENT_HOME = 3


def ends_at(row: Row, wanted: str) -> bool | None:
    """None if the crawl could not follow it to its end. `//host/path` allows either scheme."""
    end = row.final_url or row.url
    if wanted.startswith("//"):
        end = end.partition(":")[2]
    if is_same_url(end, wanted):
        return True
    return None if row.outcome in ("blocked", "skipped") else False


def _mapped(census: Census) -> Iterator[Row]:
    return (row for row in census.rows.values() if row.expected_url)


@finding(
    "error",
    "Old URLs that end at the wrong place",
    "These do not end where the redirect map says. Correct the redirect, or else the map.",
)
def wrong_target(census: Census) -> Iterator[Case]:
    for row in _mapped(census):
        targets = (row.expected_url or "").split("\n")
        if missed := [wanted for wanted in targets if ends_at(row, wanted) is False]:
            got = row.final_url if row.redirects else "no redirect"
            cause = f" ({row.cause})" if row.cause else ""
            yield Case(row.url, f"Wanted {' and '.join(missed)}, got {got}{cause}")


@finding(
    "warning",
    "Old URLs that redirect only temporarily",
    "Search engines keep the old URL after a temporary redirect. Answer with 301 or 308.",
)
def temporary_redirect(census: Census) -> Iterator[Case]:
    for row in _mapped(census):
        if hop := next((hop for hop in row.redirects if hop["status"] in _TEMPORARY), None):
            yield Case(row.url, f"{hop['url']} answers {hop['status']}")


@finding(
    "warning",
    "Many old pages sent to the home page",
    "Search engines treat these as missing, and visitors lose their place."
    " Redirect each to the page that replaces it, or answer 410.",
)
def redirect_to_home(census: Census) -> Iterator[Case]:
    cases = [
        Case(row.url, f"It ends at {row.final_url}")
        for row in _mapped(census)
        if row.outcome == "redirect" and is_home(row.final_url or "") and not is_home(row.url)
    ]
    return iter(cases if len(cases) >= _FEWEST_SENT_HOME else ())
