"""A crawl's rows in a form that fits in memory: links are kept only where a finding needs them."""
import sys
from collections import Counter, defaultdict
from operator import itemgetter
from typing import Callable, Iterable, Iterator

from ..items import Row
from ..storage.folder import Record

_URL = itemgetter("url")
_OFTEN_REPEATED = (
    "outcome method referrer content_type server last_modified fetched_at lang encoding"
    " encoding_source declared_encoding"
).split()


class Sources:
    """The pages that refer to one URL, each with its anchor text."""

    __slots__ = ("pages", "texts")

    def __init__(self) -> None:
        self.pages: list[str] = []
        self.texts: list[str] = []

    def add(self, page: str, text: str) -> None:
        self.pages.append(page)
        self.texts.append(sys.intern(text))

    def __len__(self) -> int:
        return len(self.pages)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.pages, self.texts)


class Census:
    def __init__(
        self, read_rows: Callable[[], Iterable[Row]], record: Record | None = None
    ) -> None:
        self.read_rows = read_rows  # whole, for a pass of one's own
        self.record = record  # crawl.json; None for a bare feed
        self.rows: dict[str, Row] = {}
        self.inlinks: Counter[str] = Counter()  # from other pages, directly or by redirect
        self.sources: defaultdict[str, Sources] = defaultdict(Sources)  # of URLs that are not ok
        self.without_alt: defaultdict[str, Sources] = defaultdict(Sources)
        self.insecure: defaultdict[str, Sources] = defaultdict(Sources)
        lines = {}
        for line, row in enumerate(read_rows()):
            lines[row.url] = line  # `-o` may have added a later crawl's row, which then counts
            self.rows[row.url] = _slimmed(row)
        self.pages = [row for row in self.rows.values() if row.is_page]
        self._troubled = {url for url, row in self.rows.items() if row.outcome != "ok"}
        self._unreached = {page.url for page in self.pages if page.depth is None}
        # Whether a page with a depth leads to one without, as past a limit or a nofollow.
        self.has_unfollowed_links = False
        for line, row in enumerate(read_rows()):
            if lines.get(row.url) == line and (row.links or row.images):
                self._add_references(self.rows[row.url].url, row)
        for row in self.rows.values():
            if row.outcome == "redirect" and row.final_url in self.rows:
                self.inlinks[row.final_url] += self.inlinks[row.url]
                if row.depth is not None:
                    self.has_unfollowed_links |= row.final_url in self._unreached
        for page in self.pages:
            if page.canonical in self._troubled and not self.inlinks[page.canonical]:
                self.sources[page.canonical].add(page.url, "rel=canonical")

    def _add_references(self, page: str, row: Row) -> None:
        links, images = row.links or [], row.images or []
        targets = {*map(_URL, links), *map(_URL, images)} - {page}
        self.inlinks.update(targets)
        if row.depth is not None:
            self.has_unfollowed_links |= not targets.isdisjoint(self._unreached)
        if troubled := targets & self._troubled:
            found = [(link["url"], link["text"]) for link in links if link["url"] in troubled]
            found += [
                (each["url"], each["alt"] or "") for each in images if each["url"] in troubled
            ]
            for url, text in dict.fromkeys(found):
                self.sources[url].add(page, text)
        for image in images:
            if image["alt"] is None:  # an empty one marks a decoration, and is right
                self.without_alt[image["url"]].add(page, "")
        if (row.final_url or page).startswith("https:"):
            loaded = [link for link in links if link["kind"] in ("asset", "frame")]
            for url in dict.fromkeys([*map(_URL, loaded), *map(_URL, images)]):
                if url.startswith("http:"):
                    self.insecure[url].add(page, "")


def _slimmed(row: Row) -> Row:
    fields = vars(row)
    for name in _OFTEN_REPEATED:
        if isinstance(fields[name], str):
            fields[name] = sys.intern(fields[name])
    row.links, row.images, row.extra = None if row.links is None else [], None, None
    if row.final_url == row.url:
        row.final_url = row.url
    return row
