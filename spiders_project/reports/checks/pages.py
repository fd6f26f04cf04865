"""Findings about the pages themselves."""
import heapq
from collections import defaultdict
from operator import attrgetter
from typing import Callable, Iterable, Iterator

from ...items import Row
from ...web.robots import has_directive
from ...web.text import display_width
from ..census import Census
from ..findings import Case, finding

WIDEST_TITLE, WIDEST_DESCRIPTION = 60, 160
_RANKED = 10


def _lacking(census: Census, field: str) -> Iterator[Case]:
    for page in census.pages:
        if not getattr(page, field):
            yield Case(page.url, "Missing" if getattr(page, field) is None else "Empty")


def _groups(pages: Iterable[Row], key: Callable[[Row], str | None]) -> list[list[Row]]:
    """Pages that share a value. Those with one canonical URL are one page, and count once."""
    groups: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for page in pages:
        if value := key(page):
            groups[value].setdefault(page.canonical or page.final_url or page.url, page)
    shared = [list(group.values()) for group in groups.values() if len(group) > 1]
    return sorted(shared, key=len, reverse=True)


def _shared(census: Census, field: str) -> Iterator[Case]:
    for group in _groups(census.pages, attrgetter(field)):
        detail = f"On {len(group):,} pages: {getattr(group[0], field)}"
        yield from (Case(page.url, detail) for page in group)


def _too_wide(census: Census, field: str, widest: int) -> Iterator[Case]:
    for page in census.pages:
        text = getattr(page, field) or ""
        if 2 * len(text) > widest and (width := display_width(text)) > widest:
            yield Case(page.url, f"{width} wide: {text}")


@finding(
    "error",
    "Wrongly declared encodings",
    "Browsers that trust the label show garbled text. Declare the page's real encoding.",
)
def wrong_encoding(census: Census) -> Iterator[Case]:
    for page in census.pages:
        if page.encoding_source == "bom":  # browsers obey it, whatever the label
            continue
        if page.encoding and page.declared_encoding not in (None, page.encoding):
            yield Case(page.url, f"Declared as {page.declared_encoding}, but is {page.encoding}")


@finding(
    "warning",
    "Undeclared encodings",
    "Browsers have to guess, and may guess wrong. Declare it in a meta tag or a header.",
)
def missing_encoding(census: Census) -> Iterator[Case]:
    for page in census.pages:
        if page.encoding and not page.declared_encoding and page.encoding_source != "bom":
            yield Case(page.url, f"Read as {page.encoding}")


@finding(
    "warning",
    "Missing or empty titles",
    "The title names a page in tabs, bookmarks and search results. Give each page one.",
)
def missing_title(census: Census) -> Iterator[Case]:
    return _lacking(census, "title")


@finding(
    "warning",
    "Duplicate titles",
    "People cannot tell these pages apart in search results. Give each its own title.",
)
def duplicate_title(census: Census) -> Iterator[Case]:
    return _shared(census, "title")


@finding(
    "warning",
    "Duplicate content",
    "One page at several addresses splits its links. Redirect to one, or name it as the canonical.",
)
def duplicate_content(census: Census) -> Iterator[Case]:
    for first, *copies in _groups(census.pages, lambda page: page.content_hash):
        yield Case(first.url, f"The same as {copies[0].url}")
        yield from (Case(page.url, f"The same as {first.url}") for page in copies)


@finding(
    "warning",
    "Images with no alt text",
    'Screen readers can say nothing of these. Describe each, or mark a decoration with alt="".',
)
def missing_alt(census: Census) -> Iterator[Case]:
    return (Case(url, sources=sources) for url, sources in census.without_alt.items())


@finding(
    "notice",
    "Missing or empty descriptions",
    "Search engines then pick a passage of their own. Add a sentence that sums the page up.",
)
def missing_description(census: Census) -> Iterator[Case]:
    return _lacking(census, "description")


@finding(
    "notice",
    "Duplicate descriptions",
    "A shared description says little about any one page. Write one for each.",
)
def duplicate_description(census: Census) -> Iterator[Case]:
    return _shared(census, "description")


@finding(
    "notice",
    "Long titles",
    f"Search results cut a title at about {WIDEST_TITLE} letters, or half as many CJK characters."
    " Shorten it.",
)
def long_title(census: Census) -> Iterator[Case]:
    return _too_wide(census, "title", WIDEST_TITLE)


@finding(
    "notice",
    "Long descriptions",
    f"Search results cut a description at about {WIDEST_DESCRIPTION} letters, or half as many CJK"
    " characters. Shorten it.",
)
def long_description(census: Census) -> Iterator[Case]:
    return _too_wide(census, "description", WIDEST_DESCRIPTION)


@finding(
    "notice",
    "Missing h1 headings",
    "Readers and screen readers look to the main heading first. Give each page one.",
)
def missing_h1(census: Census) -> Iterator[Case]:
    # A page that was read only in part may have one further down.
    return (case for case in _lacking(census, "h1") if census.rows[case.url].content_hash)


@finding(
    "notice",
    "Pages marked noindex",
    "Search engines leave these out. Remove the directive from any that should be found.",
)
def noindex(census: Census) -> Iterator[Case]:
    hidden = (page for page in census.pages if has_directive(page.robots, "noindex"))
    return (Case(page.url, page.robots or "") for page in hidden)


@finding(
    "ranking",
    "Slowest pages",
    "Visitors notice a wait of over a second. Cache or simplify any page that takes as long.",
)
def slowest(census: Census) -> Iterator[Case]:
    pages = heapq.nlargest(_RANKED, census.pages, key=lambda page: page.elapsed_ms or 0)
    return (Case(page.url, f"{page.elapsed_ms:,} ms") for page in pages if page.elapsed_ms)


@finding(
    "ranking",
    "Largest pages",
    "HTML of over a megabyte is slow on phones. Split such a page, or move inline data out of it.",
)
def largest(census: Census) -> Iterator[Case]:
    pages = heapq.nlargest(_RANKED, census.pages, key=lambda page: page.size or 0)
    return (Case(page.url, f"{page.size / 1024:,.1f} KiB") for page in pages if page.size)
