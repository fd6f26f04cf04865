"""Findings about a page's language and its translations."""
from collections import defaultdict
from typing import Callable, Iterable, Iterator
from urllib.parse import unquote

from ...web.language_codes import fault_in_code
from ..census import Alternates, Census, Sources
from ..findings import Case, by_template, finding, if_widespread
from .indexing import why_not_indexable


def _translated(census: Census) -> Iterator[tuple[str, Alternates]]:
    """Search engines read hreflang only on the pages that they index."""
    for page in census.selection.meant_for_search:
        if pairs := census.alternates.get(page.url):
            yield page.url, pairs


def _with_faults(
    census: Census, faults_in: Callable[[Alternates], Iterable[str]]
) -> Iterator[Case]:
    details = {pairs: "; ".join(faults_in(pairs)) for pairs in set(census.alternates.values())}
    cases = (Case(page, details[pairs]) for page, pairs in _translated(census))
    return by_template(census, (case for case in cases if case.detail))


class _Names:
    """Whether a page's hreflang names another page, however its escapes are written."""

    def __init__(self, census: Census) -> None:
        self._census = census
        self._named: dict[int, set[str]] = {}

    def __call__(self, page: str, other: str) -> bool:
        pairs, row = self._census.alternates[page], self._census.rows[other]
        if (named := self._named.get(id(pairs))) is None:
            named = self._named[id(pairs)] = {unquote(url) for _, url in pairs}
        return other in named or any(
            unquote(url) in named for url in (row.final_url, row.canonical) if url
        )


@finding(
    "warning",
    "hreflang with no link back",
    "Search engines ignore hreflang unless both pages name each other. Add this page to the other"
    " page's hreflang.",
)
def hreflang_no_return(census: Census) -> Iterator[Case]:
    return if_widespread(census, _unreturned(census), "No link back")


def _unreturned(census: Census) -> Iterator[Case]:
    names, known = _Names(census), census.selection.judged_urls & census.alternates.keys()
    for page, pairs in _translated(census):
        others = dict.fromkeys(url for _, url in pairs if url in known and url != page)
        if silent := [other for other in others if not names(other, page)]:
            more = f" and {len(silent) - 3:,} more" if len(silent) > 3 else ""
            yield Case(page, f"Not named by {', '.join(silent[:3])}{more}")


@finding(
    "warning",
    "Invalid hreflang codes",
    "Search engines ignore these. Write a language's two-letter code, then perhaps a country's.",
)
def hreflang_bad_code(census: Census) -> Iterator[Case]:
    def faults_in(pairs: Alternates) -> Iterator[str]:
        codes = dict.fromkeys(code for code, _ in pairs)
        return (f'"{code}": {fault}' for code in codes if (fault := fault_in_code(code)))

    return _with_faults(census, faults_in)


@finding(
    "warning",
    "One hreflang code for several pages",
    "Search engines cannot tell which is meant. Name one page for each code.",
)
def hreflang_conflict(census: Census) -> Iterator[Case]:
    def faults_in(pairs: Alternates) -> Iterator[str]:
        first: dict[str, str] = {}
        for code, url in pairs:
            if first.setdefault(code.lower(), url) != url:
                yield f'"{code}" is both {first[code.lower()]} and {url}'

    return _with_faults(census, faults_in)


@finding(
    "warning",
    "hreflang targets that cannot be indexed",
    "Search engines cannot show these. Name each translation's working, indexable address.",
)
def hreflang_bad_target(census: Census) -> Iterator[Case]:
    # x-default may well be an address that redirects by language.
    targets = {
        url
        for pairs in set(census.alternates.values())
        for code, url in pairs
        if url in census.rows and (code != "x-default" or census.rows[url].outcome != "redirect")
        if not (census.rows[url].outcome == "broken" and census.sources.get(url))  # it is `broken`
    }
    faults = {url: why for url in targets if (why := why_not_indexable(census, url))}
    sources: defaultdict[str, Sources] = defaultdict(Sources)
    for page, pairs in _translated(census) if faults else ():
        for code, url in pairs:
            if url in faults:
                sources[url].add(page, f"hreflang={code}")
    return (Case(url, f"It {faults[url]}", each) for url, each in sources.items())


@finding(
    "notice",
    "hreflang that leaves out its own page",
    "Each version should list itself beside the others. Add the page, with its own language.",
)
def hreflang_no_self(census: Census) -> Iterator[Case]:
    names = _Names(census)
    cases = (Case(page) for page, _ in _translated(census) if not names(page, page))
    return by_template(census, cases)


@finding(
    "notice",
    "Pages with no language",
    'Screen readers and translators have to guess. Name it, as in <html lang="en">.',
)
def missing_lang(census: Census) -> Iterator[Case]:
    pages = (page for page in census.indexable if page.markup is not None)
    return by_template(census, (Case(page.url) for page in pages if not page.lang))
