"""Findings about a page's HTML."""
from typing import Iterable, Iterator

from ...items import Row
from ..census import Census
from ..findings import Case, by_template, finding


def seen(
    census: Census,
    code: str,
    detail: str = "",
    pages: Iterable[Row] | None = None,
    summary: str | None = None,
) -> Iterator[Case]:
    """The pages, by default the indexable ones, whose `markup` has this code. `{}` is its value."""
    cases = (
        Case(page.url, detail.format(page.markup[code]))
        for page in (census.indexable if pages is None else pages)
        if page.markup and code in page.markup
    )
    return by_template(census, cases, summary=summary)


@finding(
    "warning",
    "Heads that end early",
    "An element that belongs in the body ends the head, and search engines ignore the tags after"
    " it. Move that element into the body.",
)
def head_closed_early(census: Census) -> Iterator[Case]:
    return seen(census, "head-closed-early", "{}", census.pages)


@finding(
    "warning",
    "Several titles in one page",
    "Search engines may show any of them. Keep one: often a theme and a plugin each write theirs.",
)
def multiple_titles(census: Census) -> Iterator[Case]:
    return seen(census, "multiple-titles", "{} title elements")


@finding(
    "notice",
    "Several descriptions in one page",
    "Search engines may show any of them. Keep one.",
)
def multiple_descriptions(census: Census) -> Iterator[Case]:
    return seen(census, "multiple-descriptions", "{} description tags")


@finding(
    "notice",
    "Several h1 headings",
    "Readers and screen readers cannot tell which is the page's subject. Make the others h2.",
)
def multiple_h1(census: Census) -> Iterator[Case]:
    return seen(census, "multiple-h1", "{}", summary="More than one h1")


@finding(
    "warning",
    "Pages with no viewport",
    "Phones show these shrunk to desktop width. Add"
    ' <meta name="viewport" content="width=device-width, initial-scale=1">.',
)
def missing_viewport(census: Census) -> Iterator[Case]:
    return seen(census, "no-viewport")


@finding(
    "warning",
    "Invalid structured data",
    "Search engines ignore the whole block, so the page gets no rich result. Mend its JSON-LD.",
)
def invalid_structured_data(census: Census) -> Iterator[Case]:
    pages = census.selection.meant_for_search
    return seen(census, "invalid-structured-data", "{}", pages, "Invalid JSON-LD")
