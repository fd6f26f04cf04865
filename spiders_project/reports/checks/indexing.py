"""Findings about what search engines are told: canonicals, noindex and sitemaps."""
import re
from typing import Iterator

from ...items import Row
from ...web.indexing import is_same_url
from ..census import Census
from ..findings import Case, by_template, finding, if_widespread
from ..selection import first_page, indexability, is_home
from .links import story_of
from .markup import seen

_SAYS_INDEX = re.compile(r"(?:^|,)\s*(?:index|all)\s*(?:,|$)", re.I)


def why_not_indexable(census: Census, url: str) -> str | None:
    """As the end of a sentence about the URL. None if it is indexable, or nothing is known."""
    row = census.rows.get(url)
    if row is None:
        return None
    if row.outcome == "broken":
        return f"is broken: {story_of(row)}"
    if row.outcome == "redirect":
        return f"redirects to {row.final_url}"
    if row.reason == "robots":
        return "is forbidden by robots.txt"
    if not row.is_page or url in census.selection.judged_urls:
        return None
    if indexability(row) == "noindex":
        return "is marked noindex"
    if indexability(row) == "canonicalised":
        return f"has the canonical {row.canonical}"
    return "only sends visitors on, by a refresh" if url in census.selection.stubs else None


def _is_undecided(page: Row) -> bool:
    return "conflicting-canonicals" in (page.markup or ()) and page.indexability != "noindex"


def _canonical_fault(census: Census, page: Row) -> str | None:
    canonical = page.canonical
    if not canonical or is_same_url(canonical, page.final_url or page.url):
        return None
    if indexability(page) == "noindex" or _is_undecided(page):
        return None
    why = why_not_indexable(census, canonical)
    return why and f"Its canonical is {canonical}, which {why}"


@finding(
    "warning",
    "Canonicals that cannot be indexed",
    "Search engines ignore such a canonical, or drop both pages. Point it straight at the working,"
    " indexable address.",
)
def bad_canonical(census: Census) -> Iterator[Case]:
    faults = ((page.url, _canonical_fault(census, page)) for page in census.pages)
    cases = (Case(url, fault) for url, fault in faults if fault)
    return if_widespread(census, cases, "A canonical that cannot be indexed")


@finding(
    "warning",
    "Conflicting canonicals",
    "Search engines ignore canonicals that disagree. Keep one, in the head or the Link header.",
)
def conflicting_canonicals(census: Census) -> Iterator[Case]:
    return seen(
        census, "conflicting-canonicals", "{}", filter(_is_undecided, census.pages), "Several"
    )


@finding(
    "warning",
    "Pages that name the home page as their canonical",
    "Each asks to be left out of search results. Point each page's canonical at the page itself.",
)
def canonical_to_home(census: Census) -> Iterator[Case]:
    def differs_from_home(page: Row) -> bool:
        home = census.rows.get(page.canonical or "")
        if not (home and home.text_hash and is_home(home.url)) or is_home(first_page(page.url)):
            return False
        return page.text_hash != home.text_hash and page.title != home.title

    pages = (page for page in census.pages if page.indexability == "canonicalised")
    return by_template(
        census,
        (
            Case(page.url, f"Its canonical is {page.canonical}")
            for page in pages
            if differs_from_home(page) and not _is_undecided(page)
        ),
    )


@finding(
    "notice",
    "noindex that may be a mistake",
    "Search engines leave these out. Remove the directive from any that should be found.",
)
def noindex(census: Census) -> Iterator[Case]:
    hidden = [page for page in census.pages if indexability(page) == "noindex"]
    cases = []
    for page in hidden:
        if is_home(page.url):
            cases.append(Case(page.url, f"The home page says: {page.robots}"))
        elif _SAYS_INDEX.search(page.robots or "") and not page.in_sitemap:
            cases.append(Case(page.url, f"Says both: {page.robots}"))
    return by_template(census, cases)


@finding(
    "warning",
    "Sitemap entries that cannot be indexed",
    "A sitemap should list only working, indexable pages. Take these out, or list the address that"
    " each leads to.",
)
def bad_sitemap_entry(census: Census) -> Iterator[Case]:
    for row in census.rows.values():
        if row.in_sitemap and (why := why_not_indexable(census, row.url)):
            if not (_canonical_fault(census, row) or _is_undecided(row)):  # mend that instead
                yield Case(row.url, f"It {why}")


@finding(
    "notice",
    "Indexable pages that the sitemap lacks",
    "Search engines find new and changed pages later without it. Add these to the sitemap, or mark"
    " them noindex.",
)
def missing_from_sitemap(census: Census) -> Iterator[Case]:
    rows = census.rows.values()
    # A wrong entry already has its finding, which names the page to list.
    meant = {url for row in rows if row.in_sitemap for url in (row.final_url, row.canonical)}
    cases = (
        Case(page.url)
        for page in (census.indexable if meant else ())
        if page.in_sitemap is False and page.indexability and page.url not in meant
        if first_page(page.url) == page.url
    )
    return by_template(census, cases)
