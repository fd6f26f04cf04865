"""Findings about where links lead."""
import re
from collections import defaultdict
from typing import Callable, Iterator

from ...items import Row
from ...web.urls import origin_of
from ..census import Census, Sources
from ..findings import Case, finding

_LOCAL = re.compile(r"https?://(?:(?:[^/]*\.)?localhost|127\.[0-9.]+|0\.0\.0\.0|\[::1\])[:/]")


def _linked(census: Census, applies: Callable[[Row], bool]) -> Iterator[Case]:
    for row in census.rows.values():
        if row.outcome != "ok" and applies(row):
            sources = census.sources.get(row.url)
            listed = " Only the sitemap lists it." if row.in_sitemap and not sources else ""
            yield Case(row.url, story_of(row) + listed, sources)


def _met_by_visitors(census: Census, cases: Iterator[Case]) -> Iterator[Case]:
    """Not a social image, nor what only a header's hreflang names: those are warnings."""
    alternates = {url for pairs in set(census.alternates.values()) for _, url in pairs}
    for case in cases:
        row = census.rows[case.url]
        if case.sources or row.in_sitemap or row.depth == 0 or case.url not in alternates:
            if case.url not in census.social_images:
                yield case


def story_of(row: Row) -> str:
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


def _redirecting(census: Census, applies: Callable[[Row], bool]) -> Iterator[Case]:
    """Less those that another finding explains: canonicals, hreflang, http twins and soft 404s."""
    rows = {
        url: row for url, row in census.rows.items() if row.outcome == "redirect" and applies(row)
    }
    if rows:
        explained = _to_http_twins(census).keys() | census.selection.soft_404s.keys()
        sources = census.graph.sources(lambda each: each.url in rows and each.kind != "alternate")
        named = {url for pairs in set(census.alternates.values()) for _, url in pairs}
        named.update(page.canonical for page in census.pages if page.canonical in rows)
        for url, row in rows.items():
            if url not in explained and (url in sources or not (row.in_sitemap or url in named)):
                yield Case(url, story_of(row), sources.get(url))


def _to_http_twins(census: Census) -> dict[str, Sources]:
    secure = (origin_of(page.url) for page in census.pages if page.url.startswith("https:"))
    hosts = {origin.host for origin in secure if origin}

    def is_twin(url: str) -> bool:
        origin = origin_of(url) if url.startswith("http:") else None
        return origin is not None and origin.host in hosts

    return census.graph.sources(
        lambda each: hosts and each.kind == "link" and is_twin(each.url),
        lambda page: page.startswith("https:") and census.rows[page].internal,
    )


def _to_localhost(census: Census) -> dict[str, Sources]:
    """On a site that is itself on this machine, only the name `localhost` stands out."""
    sources: defaultdict[str, Sources] = defaultdict(Sources)
    for page, found in census.graph.matching(
        lambda each: _LOCAL.match(each.url) and not _is_internal(census, each.url)
    ):
        for url, text in dict.fromkeys((each.url, each.text or "") for each in found):
            if not _LOCAL.match(page) or _is_named_localhost(url) and not _is_named_localhost(page):
                sources[url].add(page, text)
    return sources


def _is_internal(census: Census, url: str) -> bool:
    return url in census.rows and bool(census.rows[url].internal)


def _is_named_localhost(url: str) -> bool:
    return "localhost" in url.split("/")[2]


def _forbidden_assets(census: Census) -> dict[str, Sources]:
    rows = census.rows.values()
    forbidden = {row.url for row in rows if row.reason == "robots" and row.internal}
    return census.graph.sources(
        lambda each: each.url in forbidden and each.kind in ("asset", "image")
    )


def _loops(row: Row) -> bool:
    return row.reason in ("redirect-loop", "too-many-redirects")


def _moved(row: Row) -> bool:
    return row.outcome == "redirect" and row.status in (301, 308) and len(row.redirects) < 2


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
    return _met_by_visitors(
        census, (case for case in cases if case.sources or case.url not in ends)
    )


@finding(
    "error",
    "Redirect loops",
    "A browser gives up on these. Find the redirect rules that undo each other.",
)
def redirect_loop(census: Census) -> Iterator[Case]:
    return _met_by_visitors(census, _linked(census, _loops))


@finding(
    "error",
    "http assets on https pages",
    "Browsers block these or mark the page as not secure. Load them over https.",
)
def mixed_content(census: Census) -> Iterator[Case]:
    return (Case(url, sources=sources) for url, sources in census.insecure.items())


@finding(
    "warning",
    "Redirect chains",
    "Every extra hop makes visitors wait. Redirect straight to the last address.",
)
def redirect_chain(census: Census) -> Iterator[Case]:
    return _redirecting(census, lambda row: len(row.redirects) > 1)


@finding(
    "warning",
    "Links to pages that have moved",
    "These redirect permanently, and break if the redirect is dropped. Link to the new address.",
)
def permanent_redirect(census: Census) -> Iterator[Case]:
    cases = _redirecting(census, lambda row: _moved(row) and not _lacks_slash(row))
    return (case for case in cases if case.sources)


@finding(
    "notice",
    "Links that lack the trailing slash",
    "Each costs a needless redirect. Add the slash to the link.",
)
def missing_slash(census: Census) -> Iterator[Case]:
    cases = _redirecting(census, lambda row: _moved(row) and _lacks_slash(row))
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
    explained = _forbidden_assets(census).keys() | _to_localhost(census).keys()
    cases = _linked(census, lambda row: row.outcome == "skipped" and row.url not in explained)
    rows = census.rows
    return (c for c in cases if not (rows[c.url].in_sitemap and rows[c.url].reason == "robots"))


@finding(
    "warning",
    "Assets that robots.txt forbids",
    "Search engines cannot see the page as visitors do. Allow these files in robots.txt.",
)
def forbidden_asset(census: Census) -> Iterator[Case]:
    return (Case(url, sources=sources) for url, sources in _forbidden_assets(census).items())


@finding(
    "warning",
    "Links to localhost",
    "These work only on the author's own machine. Link to the public address.",
)
def localhost_link(census: Census) -> Iterator[Case]:
    return (Case(url, sources=sources) for url, sources in _to_localhost(census).items())


@finding(
    "warning",
    "Links from https to the site's http address",
    "Each sends the visitor through an unprotected request. Change the link to https.",
)
def http_link(census: Census) -> Iterator[Case]:
    for url, sources in _to_http_twins(census).items():
        row = census.rows.get(url)
        if row is None or row.outcome != "broken":
            end = row.final_url or "" if row else ""
            yield Case(
                url, f"Link to {end if end.startswith('https:') else 'https' + url[4:]}", sources
            )


@finding(
    "notice",
    "Links with no text",
    "Screen readers and search engines cannot tell where these lead. Give each link words, an"
    " image with alt text, or an aria-label.",
)
def empty_link(census: Census) -> Iterator[Case]:
    sources: defaultdict[str, Sources] = defaultdict(Sources)
    for page in census.pages:
        urls = (page.markup or {}).get("empty-links", "").split()
        # A share button is the same link on every page, but for its query.
        bare = (url if _is_internal(census, url) else url.partition("?")[0] for url in urls)
        for url in dict.fromkeys(bare):
            sources[url].add(page.url, "")
    return (Case(url, sources=each) for url, each in sources.items())
