"""Findings about what pages say."""
from typing import Iterator

from ...page.extractors.content import FEW_WORDS
from ...web.sketch import near_copies
from ...web.text import counted
from ..census import Census
from ..findings import Case, by_template, finding
from ..selection import first_page, is_home
from .markup import seen

_MANY_THIN = 10  # so many are a kind of page, such as tags or attachments


@finding(
    "warning",
    "Duplicate content",
    "One page at several addresses splits its links. Redirect to one, or name it as the canonical.",
)
def duplicate_content(census: Census) -> Iterator[Case]:
    for first, *copies in census.selection.copies:
        cases = [Case(first.url, f"The same as {copies[0].url}")]
        cases += [Case(page.url, f"The same as {first.url}") for page in copies]
        yield from by_template(census, cases, summary="All the same")


@finding(
    "warning",
    "Nearly duplicate content",
    "Search engines keep one of these and drop the rest. Merge them, name one as the canonical, or"
    " make each say something of its own.",
)
def near_duplicate(census: Census) -> Iterator[Case]:
    pages = (page for page in census.indexable if (page.word_count or 0) >= FEW_WORDS)
    pages = (page for page in pages if first_page(page.url) == page.url)  # a list is named once
    groups: dict[str, dict[str, float]] = {}
    for url, original, share in near_copies((page.url, page.text_sketch) for page in pages):
        groups.setdefault(original, {})[url] = share
    for original, shares in groups.items():
        _, *copies = census.selection.distinct(map(census.rows.__getitem__, [original, *shares]))
        pairs = [(page.url, original, shares[page.url]) for page in copies]
        pairs[:0] = [(original, url, share) for url, _, share in pairs[:1]]
        cases = (Case(url, f"About {share:.0%} the same as {other}") for url, other, share in pairs)
        yield from by_template(census, cases, summary="Nearly the same text")


@finding(
    "warning",
    "Missing pages that answer as if they were there",
    "Visitors meet a dead end that no link checker sees. Correct or remove each link, or restore"
    " the page.",
)
def soft_404(census: Census) -> Iterator[Case]:
    signs = census.selection.soft_404s
    sources = census.graph.sources(lambda reference: reference.url in signs)
    return (Case(url, sign, sources.get(url)) for url, sign in signs.items())


@finding(
    "notice",
    "Sites that never answer 404",
    "Search engines then index mistyped and withdrawn URLs. Answer 404 for what does not exist.",
)
def missing_404(census: Census) -> Iterator[Case]:
    for origin, probe in ((census.record or {}).get("not_found") or {}).items():
        # A redirect to anywhere else is likely to be to a login.
        if probe["final_status"] == 200 and (probe["status"] == 200 or is_home(probe["final_url"])):
            answer = "200" if probe["status"] == 200 else f"a redirect to {probe['final_url']}"
            yield Case(f"{origin}/", f"A URL that cannot exist gets {answer}")


@finding(
    "warning",
    "Pages that are empty without JavaScript",
    "Their content and links went unchecked, and many crawlers see none. Render them on the server."
    " To check them as they are, crawl with render=auto.",
)
def needs_javascript(census: Census) -> Iterator[Case]:
    pages = (page for page in census.pages if page.url not in census.selection.stubs)
    return seen(census, "script-shell", "", pages)


@finding(
    "notice",
    "Thin content",
    f"Search engines seldom list a page of under {FEW_WORDS} words. Say more, merge it with"
    " another, or mark it noindex.",
)
def thin_content(census: Census) -> Iterator[Case]:
    cases = (
        Case(page.url, counted(page.word_count, "word"))
        for page in census.indexable
        if page.word_count is not None and page.word_count < FEW_WORDS
        if "more-than-text" not in (page.markup or ()) and not is_home(first_page(page.url))
    )
    fewest = min(_MANY_THIN, len(census.indexable) / 2)
    return by_template(census, cases, fewest, f"Under {FEW_WORDS} words")


@finding(
    "notice",
    "Placeholder text",
    "These still say Lorem ipsum. Write the text, or take the page down.",
)
def placeholder_text(census: Census) -> Iterator[Case]:
    return seen(census, "placeholder-text")
