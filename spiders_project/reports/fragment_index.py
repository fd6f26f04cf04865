"""Every page's anchors and its links to anchors, kept small."""
from collections import defaultdict
from operator import itemgetter

from ..items import Row
from .link_graph import Sources

_URL, _TEXT = itemgetter("url"), itemgetter("text")


class FragmentIndex:
    def __init__(self) -> None:
        self.anchors: dict[str, str] = {}  # by page, joined by NUL
        self.urls: set[str] = set()  # every link's, with its fragment
        self.unread_pages = 0
        self.overriding: set[str] = set()  # redirects that give a fragment of their own
        self._links: dict[str, tuple[str, str]] = {}  # by page: URLs and texts, each joined by NUL

    def add(self, row: Row) -> None:
        is_stub = row.links and any(link["kind"] == "refresh" for link in row.links[:5])
        if row.anchors is not None and not is_stub:  # a stub's script passes the fragment on
            self.anchors[row.url] = "\0".join(row.anchors)
        if row.redirects and row.fragment_links is not None and not row.is_page:
            self.overriding.add(row.url)
        if row.fragment_links:
            urls = list(map(_URL, row.fragment_links))
            self.urls.update(urls)
            self._links[row.url] = "\0".join(urls), "\0".join(map(_TEXT, row.fragment_links))
        elif row.fragment_links is None and row.is_page:
            self.unread_pages += 1

    def sources(self, urls: set[str]) -> dict[str, Sources]:
        sources: defaultdict[str, Sources] = defaultdict(Sources)
        for page, (linked, texts) in self._links.items() if urls else ():
            if not urls.isdisjoint(linked.split("\0")):
                for url, text in zip(linked.split("\0"), texts.split("\0")):
                    if url in urls:
                        sources[url].add(page, text)
        return dict(sorted(sources.items()))
