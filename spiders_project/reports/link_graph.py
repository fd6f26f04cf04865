"""Every link and image of a crawl, at four bytes for each time that one is repeated."""
import math
from array import array
from collections import defaultdict
from functools import cached_property
from itertools import count
from operator import itemgetter, mul
from typing import Callable, Iterator, Mapping, NamedTuple

from ..items import Row

CLICKS = frozenset({"link", "frame", "refresh"})  # the kinds that take a visitor to a page

_LINK = itemgetter("url", "kind", "text", "nofollow")
_DAMPING = 0.85
_MOST_ROUNDS, _CLOSE_ENOUGH = 50, 3e-3


class Reference(NamedTuple):
    url: str
    kind: str  # a link's kind, or `image`
    text: str | None  # the anchor text, or an image's alt
    nofollow: bool


class Sources:
    """The pages that refer to one URL, each with its anchor text."""

    __slots__ = ("pages", "texts")

    def __init__(self) -> None:
        self.pages: list[str] = []
        self.texts: list[str] = []

    def add(self, page: str, text: str) -> None:
        self.pages.append(page)
        self.texts.append(text)

    def __len__(self) -> int:
        return len(self.pages)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.pages, self.texts)


class LinkGraph:
    """Pages share most of their references, so each is kept once and known by its number."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str, str | None, bool], int] = defaultdict(count().__next__)
        self.made_by: dict[str, "array[int]"] = {}

    def add(self, row: Row) -> None:
        """All rows are added before the first question is asked."""
        if row.links or row.images:
            made = list(map(_LINK, row.links or ()))
            made += [(image["url"], "image", image["alt"], False) for image in row.images or ()]
            self.made_by[row.url] = array("I", map(self._numbers.__getitem__, made))
        else:
            self.made_by.pop(row.url, None)

    @cached_property
    def references(self) -> list[Reference]:
        """The distinct ones."""
        references = list(map(Reference._make, self._numbers))
        del self._numbers
        return references

    def of(self, page: str) -> list[Reference]:
        """A page's links and then its images, in page order."""
        return list(map(self.references.__getitem__, self.made_by.get(page, ())))

    def matching(
        self, is_wanted: Callable[[Reference], object]
    ) -> Iterator[tuple[str, list[Reference]]]:
        """Each page that makes such references, with them."""
        references = self.references
        wanted = {number for number, each in enumerate(references) if is_wanted(each)}
        for page, made in self.made_by.items() if wanted else ():
            if found := [references[number] for number in filter(wanted.__contains__, made)]:
                yield page, found

    def sources(
        self,
        is_wanted: Callable[[Reference], object],
        counts: Callable[[str], object] = lambda page: True,
    ) -> defaultdict[str, Sources]:
        """For each URL, the other pages that refer to it in such a way, if they count."""
        sources: defaultdict[str, Sources] = defaultdict(Sources)
        for page, found in self.matching(is_wanted):
            if counts(page):
                for url, text in dict.fromkeys((each.url, each.text or "") for each in found):
                    if url != page:
                        sources[url].add(page, text)
        return sources

    def targets(self, is_wanted: Callable[[Reference], object]) -> Iterator[tuple[str, set[str]]]:
        """Each page, with the URLs to which such references lead from it."""
        urls = [each.url if is_wanted(each) else "" for each in self.references]
        for page, made in self.made_by.items():
            found = set(map(urls.__getitem__, made))
            found.discard("")
            yield page, found


def page_rank(targets: Mapping[str, list[str]]) -> dict[str, float]:
    """On a logarithmic scale, from 0 for a page with no link to it to 100 for the best linked."""
    pages = sorted(targets)  # so that rounding does not depend on the order of the rows
    numbers = {page: number for number, page in enumerate(pages)}
    # Everything starts with two links from a page that has nothing to give, the last of `shares`,
    # since itemgetter gives a tuple only for several.
    linking = [[-1, -1] for _ in pages]
    for page, number in numbers.items():
        for target in targets[page]:
            linking[numbers[target]].append(number)
    gatherers = [itemgetter(*each) for each in linking]
    del linking
    parts = [_DAMPING / (len(targets[page]) or 1) for page in pages]
    spent = [1 - _DAMPING * bool(targets[page]) for page in pages]
    ranks = [1.0] * len(pages)
    for _ in range(_MOST_ROUNDS if pages else 0):
        # In the end, what is not passed on comes to one for each page. Starting each round from
        # that total saves most of the rounds.
        scale = len(pages) / sum(map(mul, ranks, spent))
        shares = [scale * rank * part for rank, part in zip(ranks, parts)] + [0.0]
        before, ranks = ranks, []
        for number, gather in enumerate(gatherers):
            ranks.append(rank := 1 + sum(gather(shares)))
            shares[number] = rank * parts[number]
        if all(abs(new - old) < _CLOSE_ENOUGH * new for new, old in zip(ranks, before)):
            break
    top = math.log(max(ranks, default=1)) or 1
    return {page: round(100 * math.log(rank) / top, 1) for page, rank in zip(pages, ranks)}
