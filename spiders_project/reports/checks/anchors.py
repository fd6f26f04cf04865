"""Links whose #fragment leads to no place in their page."""
from collections import defaultdict
from typing import Iterator, NamedTuple
from weakref import WeakKeyDictionary

from ...items import Row
from ...web.fragments import is_among
from ...web.http.media import PAGE_TYPES
from ..census import Census, Sources
from ..findings import Case, finding


class AnchorCensus(NamedTuple):
    missing: dict[str, Sources]  # by URL, with its fragment
    found: int
    unknown: int  # on this site, in pages whose anchors are not known
    outside: int  # likewise, on other sites
    unread_pages: int  # whose own links' fragments are not known, as in an older crawl


_censuses: "WeakKeyDictionary[Census, AnchorCensus]" = WeakKeyDictionary()


@finding(
    "error",
    "Links to anchors that do not exist",
    "The page opens at its top instead of the place that was meant. Correct the part after #,"
    " or give that place the id.",
)
def missing_anchor(census: Census) -> Iterator[Case]:
    for url, sources in anchor_census(census).missing.items():
        yield Case(url, f"Nothing in the page has the id {url.partition('#')[2]}", sources)


def anchor_census(census: Census) -> AnchorCensus:
    if census not in _censuses:
        _censuses[census] = _count(census)
    return _censuses[census]


def _count(census: Census) -> AnchorCensus:
    fragments = census.fragments
    wanted: defaultdict[str, list[str]] = defaultdict(list)  # by the row that has the anchors
    unknown = outside = found = 0
    for url in fragments.urls:
        if (address := url.partition("#")[0]) in fragments.overriding:
            continue
        row = _page_behind(census, address)
        if row and row.url in fragments.anchors:
            wanted[row.url].append(url)
        elif row is None or (not row.reason and (row.redirects or row.content_type in PAGE_TYPES)):
            is_outside = row is None or row.internal is False
            outside += is_outside and row is not None
            unknown += not is_outside
    missing = set()
    for page, urls in wanted.items():
        anchors = set(fragments.anchors[page].split("\0"))
        absent = [url for url in urls if not is_among(url.partition("#")[2], anchors)]
        missing.update(absent)
        found += len(urls) - len(absent)
    return AnchorCensus(fragments.sources(missing), found, unknown, outside, fragments.unread_pages)


def _page_behind(census: Census, url: str) -> Row | None:
    """A fragment follows a link through its redirects."""
    row = census.rows.get(url)
    if row and row.redirects and row.url not in census.fragments.anchors:
        return census.rows.get(row.final_url or "", row)
    return row
