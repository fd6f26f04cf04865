"""Every link and image, as the link graph has them: each distinct one once, and then by number."""
from array import array
from collections import defaultdict
from itertools import accumulate, count
from operator import itemgetter

from ..link_graph import LinkGraph
from .parts import NO_ROW, Parts

_LINKS_IN_A_PART = 500_000
_NO_LINKS = array("I")


def add_links(parts: Parts, graph: LinkGraph, numbers: dict[str, int]) -> None:
    made = [graph.made_by.get(url, _NO_LINKS) for url in numbers]
    parts.add_numbers("links/ends", accumulate(map(len, made)))

    references = graph.references
    urls = list(map(itemgetter(0), references))
    targets = array("I", [numbers.get(url, NO_ROW) for url in urls])
    kinds: dict[tuple[str, bool], int] = defaultdict(count().__next__)  # with nofollow
    kind_numbers = array("I", map(kinds.__getitem__, map(itemgetter(1, 3), references)))
    parts.add("links/kinds", list(kinds))
    if not (
        parts.offer_numbers("links/targets", targets, "the links")
        and parts.offer_numbers("links/kind-numbers", kind_numbers, "the links")
    ):
        return

    links = array("I", b"".join(made))
    for number, start in enumerate(range(0, len(links), _LINKS_IN_A_PART)):
        some = links[start : start + _LINKS_IN_A_PART]
        if not parts.offer_numbers(f"links/{number}", some, "some pages' links"):
            break
    without_row = [url if target == NO_ROW else None for url, target in zip(urls, targets)]
    parts.offer_list("links/urls", without_row, "the URLs of some links that were not checked")
    parts.offer_list("links/texts", list(map(itemgetter(2), references)), "some links' text")
