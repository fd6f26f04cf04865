"""A page's links, assets and images, in page order."""
import re
from functools import lru_cache
from typing import Any, Iterator, NamedTuple

from ...items import FragmentLink, Image, Link
from ...web.css import urls_in_css
from ...web.fragments import is_among, names_a_place, route_in
from ...web.http.media import header_text
from ...web.parameters import without_parameters
from ...web.text import collapse
from ...web.urls import origin_of, site_of
from ..extraction import Fields, Page, extractor
from ..hrefs import SPACE, Hrefs
from ..tree import LINKING, Node, Tree, label_of, parse
from .social import SOCIAL_IMAGES

_WITH_BACKGROUNDS = ("[style]", "[background]", "[data-bg]", "[data-background-image]")
_HAVE_BACKGROUNDS = frozenset("body table thead tbody tfoot tr td th".split())
_ASSET_RELATIONS = frozenset(
    "stylesheet icon apple-touch-icon apple-touch-icon-precomposed mask-icon manifest preload "
    "modulepreload prefetch".split()
)
_PAGE_RELATIONS = frozenset(
    "alternate amphtml author contents copyright first help index last license next prev "
    "previous search up".split()
)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
# Scripts keep flags and templates in such attributes too.
_LIKE_A_FILE = re.compile(r"[^{}<>]*[/.][^{}<>]*")
_SRCSET = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|[^,]*)", re.ASCII)
_REFRESH = re.compile(
    r"""\s*[0-9.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S
)
_MAY_HAVE_SESSION_ID = re.compile("[?;(]").search
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 4096, 500

_Attributes = dict[str, str | None]


class _Anchor(NamedTuple):
    """What one `a` element gives."""

    key: tuple[Any, ...]
    link: Link
    has_fragment: bool
    to_fragment: FragmentLink | None


@extractor("links", "images", "fragment_links")
def links(page: Page) -> Fields:
    collector = _Collector(page)
    collector.add_refresh(header_text(page.headers.get("refresh", [""])[-1]))
    collector.collect(page.tree)
    found: Fields = {
        "links": list(collector.links.values()),
        "images": list(collector.images.values()),
        "fragment_links": list(collector.to_fragments.values()) if page.options.fragments else None,
    }
    return _without_session_ids(found, page)


def relations_of(attributes: _Attributes) -> frozenset[str]:
    return _relations_in(attributes.get("rel") or "")


@lru_cache(maxsize=256)
def _relations_in(written: str) -> frozenset[str]:
    return frozenset(written.lower().replace(",", " ").split())


class _Collector:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._hrefs = Hrefs(page)
        self._places = page.anchors if page.options.fragments else {}
        self.links: dict[tuple[Any, ...], Link] = {}
        self.images: dict[tuple[str, str | None], Image] = {}
        self.to_fragments: dict[str, FragmentLink] = {}

    def collect(self, tree: Tree, is_nested: bool = False) -> None:
        page, links, to_fragments = self._page, self.links, self.to_fragments
        known = _anchors_read_in(self._hrefs.folder, page.choice.encoding, page.is_rendered)
        # lexbor crashes when asked for the markup of an SVG or MathML template.
        has_markup = not tree.tags("template")
        for tag, node in tree.elements:
            if tag == "a" or tag == "area":
                markup = node.html if has_markup else ""
                anchor = known.get(markup) or self._read_anchor(node, markup, known)
                if anchor is None:
                    continue
                key, link, has_fragment, to_fragment = anchor
                if not has_fragment or key[0] != page.url:
                    links[key] = link
                elif to_fragment and self._is_here(to_fragment["url"].partition("#")[2]):
                    continue
                if to_fragment:
                    to_fragments.setdefault(to_fragment["url"], to_fragment)
            elif tag == "noframes":
                if not is_nested:  # the parser keeps its content as text
                    self.collect(parse(node.text()), is_nested=True)
            elif tag in LINKING:
                self._add_element(node, tag, node.attributes)
                if tag == "iframe" and not is_nested and node.attrs.get("srcdoc"):
                    self.collect(parse(node.attrs["srcdoc"]), is_nested=True)
        for selector in _WITH_BACKGROUNDS:  # one at a time is quicker than all in one
            for node in tree.css(selector):
                self._add_backgrounds(node.tag, node.attributes)

    def add_refresh(self, content: str) -> None:
        if found := _REFRESH.match(content):
            self._add(found[found.lastindex or 0], "refresh")

    def _is_here(self, fragment: str) -> bool:
        """A page's links to its own anchors are many, and are kept only if they fail."""
        return is_among(fragment, self._places)

    def _read_anchor(self, node: Node, markup: str, known: dict[str, _Anchor]) -> _Anchor | None:
        page, attributes = self._page, node.attributes
        name = "href" if "href" in attributes else "xlink:href"
        if name not in attributes:
            return None
        written = attributes[name] or ""
        if written[:1] == "#" and page.base == page.url:
            if written[1:] in self._places or not (page.options.fragments or page.is_rendered):
                return None
        url, is_shareable = self._hrefs.absolute(written)
        if url is None:
            return None
        _, mark, fragment = written.strip(SPACE).partition("#")
        if page.is_rendered and (route := route_in(fragment)):
            url, mark = url + route, ""
        text = label_of(node) if node.tag == "a" else collapse(attributes.get("alt") or "")
        title = _optional(attributes, "title")
        nofollow = "rel" in attributes and "nofollow" in relations_of(attributes)
        is_to_place = mark and names_a_place(fragment) and url.startswith(("http", "file:"))
        anchor = _Anchor(
            (url, "link", text, title, nofollow),
            {"url": url, "kind": "link", "text": text, "title": title, "nofollow": nofollow},
            bool(mark),
            {"url": f"{url}#{fragment}", "text": text} if is_to_place and "#" not in url else None,
        )
        if is_shareable and 0 < len(markup) < _LONGEST_REMEMBERED:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            known[markup] = anchor
        return anchor

    def _add_element(self, node: Node, tag: str, attributes: _Attributes) -> None:
        if tag == "link":
            self._add_link_element(attributes)
        elif tag == "meta":
            content = attributes.get("content") or ""
            if (attributes.get("http-equiv") or "").strip().lower() == "refresh":
                self.add_refresh(content)
            elif (attributes.get("property") or attributes.get("name")) in SOCIAL_IMAGES:
                self._add(content, "asset")
        elif tag == "style":
            if (attributes.get("type") or "text/css").strip().lower() == "text/css":
                self._add_css(node.text())
        elif tag.lower() in ("use", "image", "feimage"):
            written = attributes.get("href") or attributes.get("xlink:href") or ""
            self._add(written.partition("#")[0], "asset")
        elif tag == "img" or (tag == "input" and (attributes.get("type") or "").lower() == "image"):
            self._add_images([*_sources(attributes), *_candidates(attributes)], attributes)
        elif tag == "source" and (candidates := list(_candidates(attributes))):
            picture = node.parent.css_first("img")
            self._add_images(candidates, picture.attributes if picture else {})
        elif tag != "input":
            kind = "frame" if tag in ("frame", "iframe") else "asset"
            for source in (
                [attributes.get("data") or ""] if tag == "object" else _sources(attributes)
            ):
                self._add(source, kind, _optional(attributes, "title"))
            if tag == "video":
                self._add(attributes.get("poster"), "asset")

    def _add_link_element(self, attributes: _Attributes) -> None:
        relations, href = relations_of(attributes), attributes.get("href")
        if "canonical" in relations:
            return
        if not _ASSET_RELATIONS.isdisjoint(relations):
            self._add(href, "asset", _optional(attributes, "title"))
            for written in _srcset(attributes.get("imagesrcset")):
                self._add(written, "asset")
        elif not _PAGE_RELATIONS.isdisjoint(relations):
            is_translation = "alternate" in relations and "hreflang" in attributes
            self._add(
                href, "alternate" if is_translation else "link", _optional(attributes, "title")
            )

    def _add_backgrounds(self, tag: str, attributes: _Attributes) -> None:
        if "(" in (style := attributes.get("style") or ""):
            self._add_css(style)
        if tag in _HAVE_BACKGROUNDS:
            self._add(attributes.get("background"), "asset")
        for name in ("data-bg", "data-background-image"):
            if not (written := attributes.get(name)):
                continue
            if "url(" in written:
                self._add_css(written)
            elif _LIKE_A_FILE.fullmatch(written) and "(" not in written:
                self._add(written, "asset")

    def _add_css(self, css: str) -> None:
        for written in urls_in_css(css):
            self._add(written, "asset")

    def _add(self, written: str | None, kind: str, title: str | None = None) -> None:
        if url := self._url_of(written):
            link: Link = {"url": url, "kind": kind, "text": "", "title": title, "nofollow": False}
            self.links[url, kind, "", title, False] = link

    def _add_images(self, sources: list[str], attributes: _Attributes) -> None:
        alt = _optional(attributes, "alt")
        for url in filter(None, map(self._url_of, sources)):
            self.images[url, alt] = {"url": url, "alt": alt}

    def _url_of(self, written: str | None) -> str | None:
        return self._hrefs.absolute(written)[0] if written and written.strip(SPACE) else None


@lru_cache(maxsize=16)
def _anchors_read_in(folder: str, encoding: str, is_rendered: bool) -> dict[str, _Anchor]:
    """By their markup. Menus repeat on every page, and so are read once for a folder."""
    return {}


def _without_session_ids(found: Fields, page: Page) -> Fields:
    """Only in links to the page's own site: another site's parameters are its own affair."""
    urls = [link["url"] for link in found["links"] if _MAY_HAVE_SESSION_ID(link["url"])]
    if not urls or not (home := origin_of(page.url)):
        return found
    own = [url for url in urls if (origin := origin_of(url)) and site_of(origin) == site_of(home)]
    changes = without_parameters(own, page.options.ignore_params)
    for name in ("links", "fragment_links") if changes else ():
        entries = {}
        for entry in found[name] or ():
            url, mark, fragment = entry["url"].partition("#")
            entry = {**entry, "url": changes.get(url, url) + mark + fragment}
            entries[tuple(entry.values())] = entry
        found[name] = found[name] and list(entries.values())
    return found


def _optional(attributes: _Attributes, name: str) -> str | None:
    return collapse(attributes[name] or "") if name in attributes else None


def _sources(attributes: _Attributes) -> list[str]:
    lazy = filter(_LIKE_A_FILE.fullmatch, filter(None, map(attributes.get, _LAZY_SOURCES)))
    return [attributes.get("src") or "", *lazy]


def _candidates(attributes: _Attributes) -> Iterator[str]:
    yield from _srcset(attributes.get("srcset"))
    for name in _LAZY_SETS:
        yield from filter(_LIKE_A_FILE.fullmatch, _srcset(attributes.get(name)))


def _srcset(written: str | None) -> list[str]:
    return _SRCSET.findall(written.rstrip(", ")) if written else []
