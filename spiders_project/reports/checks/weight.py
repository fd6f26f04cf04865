"""Findings about how much a page makes its visitors wait."""
import heapq
from typing import Iterator

from ..census import Census
from ..findings import Case, by_template, finding

LARGEST_UNCOMPRESSED = 30 * 1024
_RANKED = 10


@finding(
    "notice",
    "Large pages sent uncompressed",
    "Compression would save about three quarters of the download. Turn on gzip or Brotli in the"
    " server.",
)
def uncompressed_page(census: Census) -> Iterator[Case]:
    cases = (
        Case(page.url, f"{page.size / 1024:,.0f} KiB")
        for page in (() if census.is_of_folder else census.pages)
        if page.size and page.size > LARGEST_UNCOMPRESSED
        if page.content_encoding == "identity" and page.markup is not None
    )
    return by_template(census, cases, summary=f"Over {LARGEST_UNCOMPRESSED // 1024} KiB")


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
