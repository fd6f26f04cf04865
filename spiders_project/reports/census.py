"""A crawl's rows in a form that fits in memory, read once. The rest is worked out on demand."""
import sys
from collections import Counter, defaultdict
from functools import cached_property
from operator import itemgetter
from typing import Callable, Iterable, Iterator

from ..items import Row
from ..storage.folder import Record
from ..web.robots import has_directive
from .fragment_index import FragmentIndex
from .link_graph import CLICKS, LinkGraph, Reference, Sources, page_rank
from .selection import Selection

__all__ = ["Census", "Sources"]

Alternates = tuple[tuple[str, str], ...]

_LANGUAGE_AND_URL = itemgetter("lang", "url")
_OFTEN_REPEATED = (
    "outcome method referrer content_type server last_modified fetched_at lang encoding"
    " encoding_source declared_encoding robots indexability content_encoding certificate_expires"
).split()
_DROPPED = dict.fromkeys(
    "images extra headings hreflang social structured_data text anchors fragment_links".split()
)


class Census:
    def __init__(
        self, read_rows: Callable[[], Iterable[Row]], record: Record | None = None
    ) -> None:
        self.read_rows = read_rows  # whole, for a pass of one's own
        self.record = record  # crawl.json; None for a bare feed
        self.rows: dict[str, Row] = {}  # without links, images, headings and other bulky fields
        self.graph = LinkGraph()
        self.fragments = FragmentIndex()
        self.alternates: dict[str, Alternates] = {}  # each page's `hreflang`, where it is known
        self._filled_columns: set[str] = set()
        shared: dict[Alternates, Alternates] = {}  # a page's translations all list the same
        for row in read_rows():  # `-o` may have added a later crawl's row, which then counts
            self.graph.add(row)
            self.fragments.add(row)
            if row.hreflang is not None:
                pairs = tuple(map(_LANGUAGE_AND_URL, row.hreflang))
                self.alternates[row.url] = shared.setdefault(pairs, pairs)
            if row.extra:
                filled = (name for name, value in row.extra.items() if value not in (None, []))
                self._filled_columns.update(filled)
            self.rows[row.url] = _slimmed(row)
        self.pages = [row for row in self.rows.values() if row.is_page]

    @property
    def empty_columns(self) -> list[str]:
        """The user's own columns that have a value on no page."""
        names = (self.record or {}).get("extra_fields") or ()
        return [name for name in names if name not in self._filled_columns]

    @property
    def is_of_folder(self) -> bool:
        """Whether the pages were read from files, so that nothing is known of their server."""
        record = self.record or {}
        return record.get("spider") != "replay" and "path" in record.get("arguments", ())

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.rows, self.graph, self.alternates, self.record or {})

    @property
    def indexable(self) -> list[Row]:
        """The pages on which titles, descriptions and content are judged."""
        return self.selection.originals

    @cached_property
    def social_images(self) -> dict[str, Sources]:
        """The images that pages name for social networks, and that no page shows or links to."""
        named: defaultdict[str, Sources] = defaultdict(Sources)
        for page in self.pages:
            for url in (page.markup or {}).get("social-images", "").split():
                named[url].add(page.url, "")
        naming = {url: set(sources.pages) for url, sources in named.items()}
        for referrer, found in self.graph.matching(lambda each: each.url in naming):
            for each in found:
                if each.kind != "asset" or referrer not in naming[each.url]:
                    named.pop(each.url, None)
        return dict(named)

    @cached_property
    def inlinks(self) -> Counter[str]:
        """How many other pages refer to each URL, directly or through a redirect."""
        inlinks: Counter[str] = Counter()
        for _, targets in self.targets(lambda reference: reference.kind != "alternate"):
            inlinks.update(targets)
        return inlinks

    @cached_property
    def link_scores(self) -> dict[str, float]:
        """Each page's PageRank, from 0 to 100. A nofollow passes on nothing."""
        pages = {page.url for page in self.pages}
        targets: dict[str, list[str]] = dict.fromkeys(pages, [])
        for page, found in self.targets(lambda link: link.kind in CLICKS and not link.nofollow):
            if page in pages and not has_directive(self.rows[page].robots, "nofollow"):
                targets[page] = list(found & pages)
        return page_rank(targets)

    @cached_property
    def sources(self) -> defaultdict[str, Sources]:
        """Of the URLs that are not ok."""
        troubled = {url for url, row in self.rows.items() if row.outcome != "ok"}
        sources = self.graph.sources(lambda reference: reference.url in troubled)
        only_canonical = troubled - sources.keys()
        for page in self.pages:
            if page.canonical in only_canonical:
                sources[page.canonical].add(page.url, "rel=canonical")
        return sources

    @cached_property
    def without_alt(self) -> defaultdict[str, Sources]:
        """An empty alt marks a decoration, and is right. An image is known by its `src`."""
        sources: defaultdict[str, Sources] = defaultdict(Sources)
        for page, found in self.graph.matching(lambda each: each.text is None):
            other_sizes = {url for sizes in self.srcsets_of(page) for url in sizes[1:]}
            for image in found:
                if image.url not in other_sizes:
                    sources[image.url].add(page, "")
        return sources

    @cached_property
    def insecure(self) -> defaultdict[str, Sources]:
        sources = self.graph.sources(
            lambda each: each.kind in ("asset", "frame", "image") and each.url.startswith("http:"),
            lambda page: (self.rows[page].final_url or page).startswith("https:"),
        )
        for url in self.social_images if sources else ():  # browsers do not load those
            sources.pop(url, None)
        return sources

    @cached_property
    def has_unfollowed_links(self) -> bool:
        """Whether a page with a depth leads to one without, as past a limit or a nofollow."""
        unreached = {page.url for page in self.pages if page.depth is None}
        return bool(unreached) and any(
            self.rows[page].depth is not None and not unreached.isdisjoint(targets)
            for page, targets in self.targets(lambda reference: reference.kind != "alternate")
        )

    def srcsets_of(self, page: str) -> list[list[str]]:
        """For each image that a page offers in several sizes, their URLs."""
        groups = (self.rows[page].markup or {}).get("srcsets", "").split()
        urls = [each.url for each in self.graph.of(page) if each.kind == "image"] if groups else []
        by_place = {str(place): url for place, url in enumerate(urls)}
        return [[by_place[at] for at in group.split(",") if at in by_place] for group in groups]

    def targets(self, is_wanted: Callable[[Reference], object]) -> Iterator[tuple[str, set[str]]]:
        """Each page, with the other URLs that such references lead to, and end at if redirected."""
        ends = {
            row.url: row.final_url
            for row in self.rows.values()
            if row.outcome == "redirect" and row.final_url in self.rows
        }
        redirecting = set(ends)
        for page, targets in self.graph.targets(is_wanted):
            targets.update([ends[url] for url in targets & redirecting])
            targets.discard(page)
            yield page, targets


def _slimmed(row: Row) -> Row:
    fields = vars(row)
    for name in filter(fields.get, _OFTEN_REPEATED):
        fields[name] = sys.intern(fields[name])
    fields.update(_DROPPED, links=None if row.links is None else [])
    if row.final_url == row.url:
        row.final_url = row.url
    return row
