"""Findings about what protects visitors."""
from datetime import date
from typing import Iterator

from ...items import Row
from ...web.text import counted
from ...web.urls import origin_of
from ..census import Census
from ..findings import Case, finding
from .markup import seen

FEWEST_DAYS_LEFT = 21  # automatic renewal usually comes with 30 left


@finding(
    "warning",
    "Forms that are sent over http",
    "Anyone on the network can read what is typed, and browsers say so. Serve the page and its"
    " form's action over https.",
)
def insecure_form(census: Census) -> Iterator[Case]:
    if not census.is_of_folder:
        yield from seen(census, "password-form", "Asks for a password", census.pages)
    yield from seen(census, "http-form", "Is sent to {}", census.pages)


@finding(
    "warning",
    "Certificates about to expire",
    "Browsers will then refuse the whole site. Renew it, and check that renewal is automatic.",
)
def expiring_certificate(census: Census) -> Iterator[Case]:
    latest: dict[str, Row] = {}
    for page in census.pages:
        if page.certificate_expires and page.fetched_at and page.outcome == "ok":
            origin = f"{origin_of(page.url)}/"
            if page.fetched_at >= (latest.get(origin, page).fetched_at or ""):
                latest[origin] = page
    for origin, page in latest.items():
        expires, fetched = ((at or "")[:10] for at in (page.certificate_expires, page.fetched_at))
        left = (date.fromisoformat(expires) - date.fromisoformat(fetched)).days
        if left < FEWEST_DAYS_LEFT:
            yield Case(origin, f"Expires on {expires}, {counted(left, 'day')} after the crawl")
