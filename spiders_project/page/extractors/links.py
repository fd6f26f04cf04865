"""A page's links and images, in page order."""
import re
from functools import lru_cache
from typing import Iterator

from ...items import Image, Link
from ...web.http.media import header_text
from ...web.text import collapse
from ...web.urls import resolve
from ..extraction import Fields, Page, extractor
from ..tree import Node, Tree, label_of, parse

# With :is(), lexbor returns the elements in page order instead of selector by selector.
_LINKING = (
    ":is(a[href]{}, link, script, img, meta, area[href], frame, iframe, source, video, audio,"
    " track, embed, object, input, noframes)"
)
_ALL_LINKING, _LESS_FRAGMENTS = _LINKING.format(""), _LINKING.format(':not([href^="#"])')
_ASSET_RELATIONS = frozenset(
    "stylesheet icon apple-touch-icon apple-touch-icon-precomposed mask-icon manifest preload "
    "modulepreload prefetch".split()
)
_PAGE_RELATIONS = frozenset(
    "alternate amphtml author contents copyright first help index last license next prev "
    "previous search up".split()
)
_LEFT_OUT = ("javascript:", "data:", "about:", "blob:")
_SRCSET = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|[^,]*)", re.ASCII)
_REFRESH = re.compile(
    r"""\s*[0-9.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S
)
_SPACE = " \t\n\f\r"

# Neighbouring pages repeat each other's links, and these mean the same throughout a folder.
_SHAREABLE = re.compile(
    r"(?P<reference>(?:(?P<absolute>/|https?://)[^\x00- #]{0,500}|[\w.][^\x00- #:]{0,500}))(?:#.*)?"
)
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 16384, 500
_resolve_cached = lru_cache(maxsize=_MOST_REMEMBERED)(resolve)

# As written; any part that can be resolved once for a folder; whether even once for a site.
_Reference = tuple[str, str, bool]
_Anchor = tuple[_Reference, str, str | None, bool]  # with its text, title and nofollow
_recent_anchors: dict[str, _Anchor] = {}  # by their markup


@extractor("links", "images")
def links(page: Page) -> Fields:
    collector = _Collector(page)
    collector.add_refresh(header_text(page.headers.get("refresh", [""])[-1]))
    collector.collect(page.tree)
    return {"links": collector.links, "images": collector.images}


class _Collector:
    def __init__(self, page: Page) -> None:
        self._url, self._base, self._encoding = page.url, page.base, page.choice.encoding
        self._folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._root = "/".join(self._base.split("/", 3)[:3]) + "/"
        self._links: dict[tuple[str, str, str, str | None, bool], None] = {}
        self._images: dict[tuple[str, str | None], None] = {}

    @property
    def links(self) -> list[Link]:
        return [
            {"url": url, "kind": kind, "text": text, "title": title, "nofollow": nofollow}
            for url, kind, text, title, nofollow in self._links
        ]

    @property
    def images(self) -> list[Image]:
        return [{"url": url, "alt": alt} for url, alt in self._images]

    def collect(self, tree: Tree, in_noframes: bool = False) -> None:
        # lexbor crashes when asked for the markup of an SVG or MathML template.
        read_anchor = _read_anchor if tree.tags("template") else _read_anchor_once
        for node in tree.css(_LESS_FRAGMENTS if self._base == self._url else _ALL_LINKING):
            tag = node.tag
            if tag == "a" or tag == "area":
                self._add_anchor(*read_anchor(node))
            elif tag == "link":
                self._link_element(node.attributes)
            elif tag == "meta":
                if (node.attrs.get("http-equiv") or "").strip().lower() == "refresh":
                    self.add_refresh(node.attrs.get("content") or "")
            elif tag == "noframes":
                if not in_noframes:  # the parser keeps its content as text
                    self.collect(parse(node.text()), in_noframes=True)
            else:
                self._embedded(node, tag)

    def add_refresh(self, content: str) -> None:
        if found := _REFRESH.match(content):
            self._add(found[found.lastindex or 0], "refresh")

    def _add_anchor(
        self, reference: _Reference, text: str, title: str | None, nofollow: bool
    ) -> None:
        url = self._absolute(reference)
        if url is not None and (url != self._url or "#" not in reference[0]):
            self._links[url, "link", text, title, nofollow] = None

    def _link_element(self, attributes: dict[str, str | None]) -> None:
        relations, href = relations_of(attributes), attributes.get("href")
        if "canonical" in relations:
            return
        if not _ASSET_RELATIONS.isdisjoint(relations):
            self._add(href, "asset", _optional(attributes, "title"))
        elif not _PAGE_RELATIONS.isdisjoint(relations):
            self._add(href, "link", _optional(attributes, "title"))

    def _embedded(self, node: Node, tag: str) -> None:
        attributes = node.attributes
        if tag == "img" or (tag == "input" and (attributes.get("type") or "").lower() == "image"):
            self._add_images([attributes.get("src"), *_srcset(attributes)], attributes)
        elif tag == "source" and "srcset" in attributes:
            picture = node.parent.css_first("img")
            self._add_images(list(_srcset(attributes)), picture.attributes if picture else {})
        elif tag != "input":
            kind = "frame" if tag in ("frame", "iframe") else "asset"
            source = attributes.get("data" if tag == "object" else "src")
            self._add(source, kind, _optional(attributes, "title"))
            self._add(attributes.get("poster"), "asset")

    def _add(self, written: str | None, kind: str, title: str | None = None) -> None:
        if written and written.strip(_SPACE) and (url := self._absolute(_reference(written))):
            self._links[url, kind, "", title, False] = None

    def _add_images(self, sources: list[str | None], attributes: dict[str, str | None]) -> None:
        for written in sources:
            if written and written.strip(_SPACE) and (url := self._absolute(_reference(written))):
                self._images[url, _optional(attributes, "alt")] = None

    def _absolute(self, reference: _Reference) -> str | None:
        """None for what is no link at all. An invalid link stays as written."""
        written, shareable, from_root = reference
        if shareable:
            url = _resolve_cached(
                shareable, self._root if from_root else self._folder, self._encoding
            )
            return url or written.strip(_SPACE)
        url = resolve(written, self._base, self._encoding)
        if url is None:
            return written.strip(_SPACE)
        return None if url.startswith(_LEFT_OUT) else url


def _reference(written: str) -> _Reference:
    found = _SHAREABLE.fullmatch(written)
    return (written, found["reference"], bool(found["absolute"])) if found else (written, "", False)


def _read_anchor(node: Node) -> _Anchor:
    attributes = node.attributes
    text = label_of(node) if node.tag == "a" else collapse(attributes.get("alt") or "")
    nofollow = "rel" in attributes and "nofollow" in relations_of(attributes)
    return _reference(attributes["href"] or ""), text, _optional(attributes, "title"), nofollow


def _read_anchor_once(node: Node) -> _Anchor:
    markup = node.html
    anchor = _recent_anchors.get(markup)
    if anchor is None:
        anchor = _read_anchor(node)
        if len(markup) < _LONGEST_REMEMBERED:
            if len(_recent_anchors) > _MOST_REMEMBERED:
                _recent_anchors.clear()
            _recent_anchors[markup] = anchor
    return anchor


def relations_of(attributes: dict[str, str | None]) -> list[str]:
    return (attributes.get("rel") or "").lower().replace(",", " ").split()


def _optional(attributes: dict[str, str | None], name: str) -> str | None:
    return collapse(attributes[name] or "") if name in attributes else None


def _srcset(attributes: dict[str, str | None]) -> Iterator[str]:
    return (found[1] for found in _SRCSET.finditer((attributes.get("srcset") or "").rstrip(", ")))
