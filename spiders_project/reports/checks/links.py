"""Findings about where links lead."""
from typing import Callable, Iterator

from ...items import Row
from ..census import Census
from ..findings import Case, finding


def _linked(census: Census, applies: Callable[[Row], bool]) -> Iterator[Case]:
    for row in census.rows.values():
        if row.outcome != "ok" and applies(row):
            sources = census.sources.get(row.url)
            listed = " Only the sitemap lists it." if row.in_sitemap and not sources else ""
            yield Case(row.url, _story(row) + listed, sources)


def _story(row: Row) -> str:
    if not row.redirects:
        return row.detail or ""
    ends = [hop["url"] for hop in row.redirects[1:]] + [row.final_url or ""]
    steps = [f"{hop['status']} → {end}" for hop, end in zip(row.redirects, ends)]
    if (
        row.redirects[-1]["url"] == row.final_url
        and row.final_status == row.redirects[-1]["status"]
    ):
        steps.pop()  # the last redirect was not followed
    path = ", ".join([*steps[:5], *["…"] * (len(steps) > 5)])
    return f"{row.detail} ({path})" if row.detail and path else row.detail or path


def _loops(row: Row) -> bool:
    return row.reason in ("redirect-loop", "too-many-redirects")


def _moved(row: Row) -> bool:
    return row.outcome == "redirect" and row.status in (301, 308)


def _lacks_slash(row: Row) -> bool:
    path, mark, query = row.url.partition("?")
    return row.final_url == f"{path}/{mark}{query}"


@finding(
    "error",
    "Broken URLs",
    "Visitors who follow these get an error. Correct or remove each link, or restore its target.",
)
def broken(census: Census) -> Iterator[Case]:
    # The dead end of a redirect shows in that redirect's case.
    ends = {row.final_url for row in census.rows.values() if row.final_url != row.url}
    cases = _linked(census, lambda row: row.outcome == "broken" and not _loops(row))
    return (case for case in cases if case.sources or case.url not in ends)


@finding(
    "error",
    "Redirect loops",
    "A browser gives up on these. Find the redirect rules that undo each other.",
)
def redirect_loop(census: Census) -> Iterator[Case]:
    return _linked(census, _loops)


@finding(
    "error",
    "http assets on https pages",
    "Browsers block these or mark the page as not secure. Load them over https.",
)
def mixed_content(census: Census) -> Iterator[Case]:
    return (Case(url, sources=sources) for url, sources in census.insecure.items())


@finding(
    "warning",
    "Canonicals that are broken or redirect",
    "Search engines may ignore such a canonical. Point it at the page's working address.",
)
def bad_canonical(census: Census) -> Iterator[Case]:
    for page in census.pages:
        target = census.rows.get(page.canonical or "")
        if target and target.outcome in ("broken", "redirect"):
            yield Case(page.url, f"Its canonical is {target.url}: {_story(target)}")


@finding(
    "warning",
    "Redirect chains",
    "Every extra hop makes visitors wait. Redirect straight to the last address.",
)
def redirect_chain(census: Census) -> Iterator[Case]:
    return _linked(census, lambda row: row.outcome == "redirect" and len(row.redirects) > 1)


@finding(
    "warning",
    "Links to pages that have moved",
    "These redirect permanently, and break if the redirect is dropped. Link to the new address.",
)
def permanent_redirect(census: Census) -> Iterator[Case]:
    cases = _linked(census, lambda row: _moved(row) and not _lacks_slash(row))
    return (case for case in cases if case.sources)


@finding(
    "warning",
    "Sitemap pages that nothing links to",
    "Visitors cannot find these by clicking. Link to them, or take them out of the sitemap.",
)
def orphan(census: Census) -> Iterator[Case]:
    listed = [page for page in census.pages if page.in_sitemap]
    # A start page needs no link, unless the crawl started from the whole sitemap.
    all_are_starts = len(listed) > 1 and all(page.depth == 0 for page in listed)
    for page in listed:
        if not census.inlinks[page.url] and (page.depth != 0 or all_are_starts):
            yield Case(page.url)
        elif page.depth is None and not census.has_unfollowed_links:
            yield Case(page.url, "Linked only from pages that no link reaches either")


@finding(
    "notice",
    "Links that lack the trailing slash",
    "Each costs a needless redirect. Add the slash to the link.",
)
def missing_slash(census: Census) -> Iterator[Case]:
    cases = _linked(census, lambda row: _moved(row) and _lacks_slash(row))
    return (case for case in cases if case.sources)


@finding(
    "notice",
    "Blocked URLs",
    "The server would not tell a robot, so these may well work. Try them in a browser.",
)
def blocked(census: Census) -> Iterator[Case]:
    return _linked(census, lambda row: row.outcome == "blocked")


@finding(
    "notice",
    "Skipped URLs",
    "The crawler declined these, so nothing is known of them. Check that each reason is intended.",
)
def skipped(census: Census) -> Iterator[Case]:
    return _linked(census, lambda row: row.outcome == "skipped")
