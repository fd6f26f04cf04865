"""Ends the parts of a site that make new URLs without end.

A page that looks like part of a trap has its links followed only once all nearer pages are known,
and is judged by those. Only the links that go further into the trap are then cut.
"""
import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import Callable, Container, Iterable, Iterator, NamedTuple, Protocol

from ..items import Row
from ..visits import Visit
from ..web.traps import is_dated
from ..web.urls import origin_of, target_of

_NEARER_COPIES, _MOST_COPIES = 5, 20
_DEPTHS_OF_A_CATCH_ALL = 3
_FILTERS_ON_A_PAGE, _MOST_COMBINATIONS = 3, 100
_CLICKS_OF_A_CHAIN, _EMPTY_DATES, _EMPTY_PAGES = 10, 400, 5000
_REMEMBERED_CUTS = 1000  # for each pattern
_NUMBER = re.compile("[0-9]+")
_LIST_SEPARATOR = re.compile(r"[,|]|%2[Cc]|%7[Cc]")
_SORT_ORDER = re.compile(r"-?[0-9](?:\.-?[0-9])+")  # columns by number, as Django writes them
_PAGING = re.compile(r"p|pg|page\w*|\w*_page|start|offset|from|skip|limitstart", re.I)


class Cut(NamedTuple):
    pattern: str
    leads_further: Callable[[str], bool]


class _Rule(Protocol):
    def observe(self, row: Row, clicks: int) -> bool:
        """Takes note of a page. Returns whether it may be part of such a trap."""

    def judge(self, row: Row, clicks: int) -> Cut | None:
        """Which of its links to leave, going by the pages that are nearer the start."""


class Traps:
    def __init__(self) -> None:
        self._rules: tuple[_Rule, ...] = _Copies(), _CatchAll(), _Filters(), _Chains()
        self._cut: defaultdict[str, set[str]] = defaultdict(set)

    def observe(self, visit: Visit, row: Row) -> bool:
        """Takes note of a page. Returns whether it may be part of a trap."""
        if not row.content_hash or not visit.is_page:
            return False
        return any([rule.observe(row, visit.distance.clicks) for rule in self._rules])

    def without_traps(self, visit: Visit, row: Row, visits: Iterable[Visit]) -> Iterator[Visit]:
        cuts = [cut for rule in self._rules if (cut := rule.judge(row, visit.distance.clicks))]
        for each in visits:
            cut = next((cut for cut in cuts if each.is_page and cut.leads_further(each.url)), None)
            if cut is None:
                yield each
            elif len(self._cut[cut.pattern]) < _REMEMBERED_CUTS:
                self._cut[cut.pattern].add(each.url)

    def patterns(self, crawled: Container[str]) -> list[str]:
        """Those of which some URL was left out."""
        return sorted(
            each for each, urls in self._cut.items() if any(u not in crawled for u in urls)
        )


class _Copies:
    """The same content again and again: an unknown session id, or pages past a list's end."""

    def __init__(self) -> None:
        self._first_seen: dict[int, int] = {}  # the fewest clicks, by a quick fingerprint
        self._copies: defaultdict[int, Counter[int]] = defaultdict(Counter)  # by a full one

    def observe(self, row: Row, clicks: int) -> bool:
        key = self._quick(row)
        if self._first_seen.setdefault(key, clicks) >= clicks:
            self._first_seen[key] = clicks
            return False
        self._copies[self._full(row)][clicks] += 1
        return True

    def judge(self, row: Row, clicks: int) -> Cut | None:
        copies = self._copies.get(self._full(row), Counter())
        nearer = sum(count for at, count in copies.items() if at < clicks)
        if nearer < _NEARER_COPIES and nearer + copies[clicks] < _MOST_COPIES:
            return None
        return Cut(_pattern_of(row.url), lambda url: _is_alike(row.url, url))

    def _quick(self, row: Row) -> int:
        return hash((row.title, row.h1, row.text_hash or row.size))

    def _full(self, row: Row) -> int:
        references, names = row.references(), _names(row.url)
        others = (_without(url, names) for url in references.pages if not _is_alike(row.url, url))
        texts = tuple(link["text"] for link in row.links or ())
        return hash((self._quick(row), texts, frozenset(others), *references.images))


class _Chains:
    """Page after page that holds and leads to nothing new, though each has its own heading."""

    def __init__(self) -> None:
        self._depths: defaultdict[int, set[int]] = defaultdict(set)

    def observe(self, row: Row, clicks: int) -> bool:
        if clicks < _CLICKS_OF_A_CHAIN:
            return False
        self._depths[self._key(row)].add(clicks)
        return self.judge(row, clicks) is not None

    def judge(self, row: Row, clicks: int) -> Cut | None:
        most = _EMPTY_DATES if is_dated(row.url) else _EMPTY_PAGES
        if clicks < most or len(self._depths.get(self._key(row), ())) < most:
            return None
        return Cut(_pattern_of(row.url), lambda url: _is_alike(row.url, url))

    def _key(self, row: Row) -> int:
        references = row.references()
        others = frozenset(url for url in references.pages if not _is_alike(row.url, url))
        length = (row.size or 0) // 256 if row.word_count is None else row.word_count
        return hash((others, (row.markup or {}).get("dateless-text", length), *references.images))


class _CatchAll:
    """A server that answers any path, so that relative links lead ever deeper."""

    def __init__(self) -> None:
        self._depths: defaultdict[str, set[int]] = defaultdict(set)

    def observe(self, row: Row, clicks: int) -> bool:
        if ending := self._ending_linked_again(row):
            self._depths[ending].add(row.url.count("/"))
        return bool(ending)

    def judge(self, row: Row, clicks: int) -> Cut | None:
        ending, depth = self._ending_linked_again(row), row.url.count("/")
        if (
            not ending
            or sum(each <= depth for each in self._depths[ending]) < _DEPTHS_OF_A_CATCH_ALL
        ):
            return None
        if sum(_is_deeper(row.url, url) for url in row.references().pages) < 2:
            return None  # a single chain soon repeats itself, and gets a row that says so
        return Cut(f"{origin_of(row.url)}/…/{ending}", lambda url: _is_deeper(row.url, url))

    def _ending_linked_again(self, row: Row) -> str | None:
        """`teas/` if this is …/teas/ and links to …/teas/teas/."""
        segments = row.url.partition("?")[0].split("/")
        folder, links = "/".join(segments[:-1]), row.references().pages
        for length in range(2, min(4, len(segments) - 2)):
            if f"{folder}/{(ending := '/'.join(segments[-length:]))}" in links:
                return ending
        return None


class _Filters:
    """Parameters that can be added in any order, each combination being another URL."""

    def __init__(self) -> None:
        # For each path: which names a page with a name offers, and the offers at each depth.
        self._steps: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self._offers: defaultdict[str, Counter[int]] = defaultdict(Counter)

    def observe(self, row: Row, clicks: int) -> bool:
        if "?" not in row.url or len(offers := self._offers_on(row)) < _FILTERS_ON_A_PAGE:
            return False
        path, added = row.url.partition("?")[0], set().union(*offers.values())
        self._steps[path].update((own, other) for own in _names(row.url) for other in added)
        self._offers[path][clicks] += len(offers)
        return len(_values(row.url)) > 1

    def judge(self, row: Row, clicks: int) -> Cut | None:
        path = row.url.partition("?")[0]
        nearer = sum(count for at, count in self._offers.get(path, {}).items() if at < clicks)
        if nearer < _MOST_COMBINATIONS or len(_values(row.url)) < 2:
            return None
        steps = self._steps[path]
        filters = {one for one, other in steps if (other, one) in steps}
        if sum(name in filters for name, _ in _values(row.url)) < 2:
            return None
        offers = {url for url, added in self._offers_on(row).items() if added <= filters}
        return Cut(f"{path}?… with three filters or more", offers.__contains__)

    def _offers_on(self, row: Row) -> dict[str, set[str]]:
        """Its links that keep its own parameters and add to them, with the names that they add."""
        start, own = row.url.partition("?")[0] + "?", _values(row.url)
        wider = {url: _values(url) for url in row.references().pages if url.startswith(start)}
        return {url: {name for name, _ in more - own} for url, more in wider.items() if more > own}


@lru_cache(maxsize=4096)
def _values(url: str) -> frozenset[tuple[str, str]]:
    """A value that is repeated counts each time. Paging is no filter."""
    pairs = (each.partition("=") for each in url.partition("?")[2].split("&") if each)
    counts = Counter(
        (name.partition("[")[0].partition("%5B")[0], value)
        for name, _, values in pairs
        if not _PAGING.fullmatch(name)
        for value in (
            values.split(".") if _SORT_ORDER.fullmatch(values) else _LIST_SEPARATOR.split(values)
        )
    )
    return frozenset(
        (name, value + "&" * nth) for (name, value), count in counts.items() for nth in range(count)
    )


def _pattern_of(url: str) -> str:
    path, mark, _ = target_of(url).partition("?")
    pattern = _NUMBER.sub("*", path) + mark + "&".join(f"{name}=*" for name in sorted(_names(url)))
    return f"{origin_of(url)}{pattern if '*' in pattern else '/' + path.split('/')[1] + '/…'}"


def _names(url: str) -> set[str]:
    return {each.partition("=")[0] for each in url.partition("?")[2].split("&") if each}


def _without(url: str, names: set[str]) -> str:
    path, _, query = url.partition("?")
    return "&".join(
        [path, *(each for each in query.split("&") if each.partition("=")[0] not in names)]
    )


def _is_deeper(page: str, url: str) -> bool:
    folder = page.partition("?")[0].rpartition("/")[0] + "/"
    return url.startswith(folder) and "/" in url[len(folder) :].partition("?")[0]


def _is_alike(page: str, url: str) -> bool:
    """Whether a link is made as the page's own URL was: by depth, a number or a parameter."""
    if names := _names(page):
        return names <= _names(url)
    return _is_deeper(page, url) or _NUMBER.sub("", page) == _NUMBER.sub("", url)
