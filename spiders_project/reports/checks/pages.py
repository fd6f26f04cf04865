"""Findings about a page's encoding, title, description and main heading."""
import re
from collections import Counter
from operator import attrgetter
from typing import Iterator

from ...page.extractors.content import FEW_WORDS
from ...web.text import display_width
from ..census import Census
from ..findings import FEWEST_IN_TEMPLATE, Case, by_template, finding

WIDEST_TITLE, WIDEST_DESCRIPTION = 60, 160
_SITE_NAME = re.compile(r" [-–—|·»:] (?:(?! [-–—|·»:] ).){1,100}$")


def _lacking(census: Census, field: str) -> Iterator[Case]:
    cases = (
        Case(page.url, "Missing" if getattr(page, field) is None else "Empty")
        for page in census.indexable
        # A page that was read only in part may have an h1 further down.
        if not getattr(page, field) and (field != "h1" or page.content_hash)
    )
    # Authors write these page by page, so the template is at fault only if most pages lack them.
    return by_template(census, cases, len(census.indexable) / 2)


def _shared(census: Census, field: str) -> Iterator[Case]:
    for group in census.selection.sharing(census.indexable, attrgetter(field)):
        first = group[0]
        if (first.word_count or 0) >= FEW_WORDS and all(
            page.text_hash == first.text_hash for page in group
        ):
            continue  # they are `near-duplicate`
        detail = f"On {len(group):,} pages: {getattr(first, field)}"
        yield from by_template(census, (Case(page.url, detail) for page in group))


def _too_wide(census: Census, field: str, widest: int) -> Iterator[Case]:
    for page in census.indexable:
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
    cases = (
        Case(page.url, f"Read as {page.encoding}")
        for page in census.pages
        if page.encoding and not page.declared_encoding and page.encoding_source != "bom"
    )
    return by_template(census, (case for case in cases if case.url not in census.selection.stubs))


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
    cases = list(_too_wide(census, "title", WIDEST_TITLE))
    endings = {}  # of the titles that would fit without
    for case in cases:
        page = census.rows[case.url]
        found = _SITE_NAME.search(page.title or "") if page.markup is not None else None
        if found and display_width(found.string[: found.start()]) <= WIDEST_TITLE:
            endings[case.url] = f'Too wide with the ending "{found[0].strip()}"'
    counts = Counter(endings.values())
    return by_template(
        census,
        (
            Case(
                url, endings[url] if counts[endings.get(url, "")] >= FEWEST_IN_TEMPLATE else detail
            )
            for url, detail, _ in cases
        ),
    )


@finding(
    "notice",
    "Long descriptions",
    f"Search results cut a description at about {WIDEST_DESCRIPTION} letters, or half as many CJK"
    " characters. Shorten it.",
)
def long_description(census: Census) -> Iterator[Case]:
    return by_template(census, _too_wide(census, "description", WIDEST_DESCRIPTION))


@finding(
    "notice",
    "Missing h1 headings",
    "Readers and screen readers look to the main heading first. Give each page one.",
)
def missing_h1(census: Census) -> Iterator[Case]:
    return _lacking(census, "h1")
