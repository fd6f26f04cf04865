"""A page's links and images, in page order."""
import re
from functools import lru_cache
from typing import Iterator

from ..items import Image, Link
from .text import collapse
from .tree import Node, Tree, label_of, parse
from .urls import resolve

# With :is(), lexbor returns the elements in page order instead of selector by selector.
_LINKING = (
    ":is(a, link, script, img, meta, area, frame, iframe, source, video, audio, track, embed,"
    " object, input, noframes)"
)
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
_resolve_cached = lru_cache(maxsize=16384)(resolve)


class LinkCollector:
    """Gathers one page's links, images and canonical URL."""

    def __init__(self, url: str, tree: Tree, encoding: str) -> None:
        self._url = self._base = url
        self._encoding = encoding
        for node in tree.tags("base"):
            if "href" in node.attrs:
                base = resolve(node.attrs["href"] or "", url, encoding) or ""
                self._base = base if base.startswith(("http:", "https:", "file:")) else url
                break
        self._folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._root = "/".join(self._base.split("/", 3)[:3]) + "/"
        self._links: dict[tuple[str, str, str, str | None, bool], None] = {}
        self._images: dict[tuple[str, str | None], None] = {}
        self.canonical: str | None = None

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
        for node in tree.css(_LINKING):
            tag = node.tag
            if tag == "a" or tag == "area":
                self._anchor(node, tag)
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

    def _anchor(self, node: Node, tag: str) -> None:
        attributes = node.attributes
        if "href" not in attributes:
            return
        href = attributes["href"] or ""
        if href[:1] == "#" and self._base == self._url:
            return
        url = self._absolute(href)
        if url is None or (url == self._url and "#" in href):
            return
        text = label_of(node) if tag == "a" else collapse(attributes.get("alt") or "")
        title = collapse(attributes["title"] or "") if "title" in attributes else None
        nofollow = "rel" in attributes and "nofollow" in _relations(attributes)
        self._links[url, "link", text, title, nofollow] = None

    def _link_element(self, attributes: dict[str, str | None]) -> None:
        relations, href = _relations(attributes), attributes.get("href")
        if "canonical" in relations and href is not None:
            self.canonical = self.canonical or self._absolute(href)
        elif not _ASSET_RELATIONS.isdisjoint(relations):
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
        if written and written.strip(_SPACE) and (url := self._absolute(written)):
            self._links[url, kind, "", title, False] = None

    def _add_images(self, sources: list[str | None], attributes: dict[str, str | None]) -> None:
        for written in sources:
            if written and written.strip(_SPACE) and (url := self._absolute(written)):
                self._images[url, _optional(attributes, "alt")] = None

    def _absolute(self, written: str) -> str | None:
        """None for what is no link at all. An invalid link stays as written."""
        if shared := _SHAREABLE.fullmatch(written):
            base = self._root if shared["absolute"] else self._folder
            url = _resolve_cached(shared["reference"], base, self._encoding)
        else:
            url = resolve(written, self._base, self._encoding)
        if url is None:
            return written.strip(_SPACE)
        return None if url.startswith(_LEFT_OUT) else url


def _relations(attributes: dict[str, str | None]) -> list[str]:
    return (attributes.get("rel") or "").lower().replace(",", " ").split()


def _optional(attributes: dict[str, str | None], name: str) -> str | None:
    return collapse(attributes[name] or "") if name in attributes else None


def _srcset(attributes: dict[str, str | None]) -> Iterator[str]:
    return (found[1] for found in _SRCSET.finditer((attributes.get("srcset") or "").rstrip(", ")))
