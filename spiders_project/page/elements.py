"""The URLs that an element other than an anchor names, as they are written."""
import re
from functools import lru_cache
from typing import Iterator

from ..web.css import urls_in_css
from ..web.text import collapse
from .tree import Attributes, Node, text_of

IMAGE = "image"
SOCIAL_IMAGES = frozenset(
    "og:image og:image:url og:image:secure_url twitter:image twitter:image:src".split()
)
# Each URL has a link's kind and title, or else IMAGE and its alt text.
Named = Iterator[tuple[str | None, str, str | None]]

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
_LONGEST_REMEMBERED_CSS = 256 * 1024


def named_by(node: Node, tag: str) -> Named:
    attributes = node.attributes
    if tag == "link":
        yield from _in_link(attributes)
    elif tag == "meta":
        content = attributes.get("content") or ""
        if (attributes.get("http-equiv") or "").strip().lower() == "refresh":
            yield from in_refresh(content)
        elif (attributes.get("property") or attributes.get("name")) in SOCIAL_IMAGES:
            yield content, "asset", None
    elif tag == "style":
        if (attributes.get("type") or "text/css").strip().lower() == "text/css":
            yield from _in_css(text_of(node))
    elif tag.lower() in ("use", "image", "feimage"):
        written = attributes.get("href") or attributes.get("xlink:href") or ""
        yield written.partition("#")[0], "asset", None
    elif tag == "img" or (tag == "input" and (attributes.get("type") or "").lower() == "image"):
        yield from _images([*_sources(attributes), *_candidates(attributes)], attributes)
    elif tag == "source" and (candidates := list(_candidates(attributes))):
        picture = node.parent.css_first("img")
        yield from _images(candidates, picture.attributes if picture else {})
    elif tag != "input":
        kind = "frame" if tag in ("frame", "iframe") else "asset"
        for source in [attributes.get("data") or ""] if tag == "object" else _sources(attributes):
            yield source, kind, optional_text(attributes, "title")
        if tag == "video":
            yield attributes.get("poster"), "asset", None


def backgrounds_of(node: Node) -> Named:
    attributes = node.attributes
    if "(" in (style := attributes.get("style") or ""):
        yield from _in_css(style)
    if "background" in attributes and node.tag in _HAVE_BACKGROUNDS:
        yield attributes["background"], "asset", None
    for name in ("data-bg", "data-background-image"):
        if not (written := attributes.get(name)):
            continue
        if "url(" in written:
            yield from _in_css(written)
        elif _LIKE_A_FILE.fullmatch(written) and "(" not in written:
            yield written, "asset", None


def in_refresh(content: str) -> Named:
    if found := _REFRESH.match(content):
        yield found[found.lastindex or 0], "refresh", None


def optional_text(attributes: Attributes, name: str) -> str | None:
    return collapse(attributes[name] or "") if name in attributes else None


def relations_of(attributes: Attributes) -> frozenset[str]:
    return _relations_in(attributes.get("rel") or "")


@lru_cache(maxsize=256)
def _relations_in(written: str) -> frozenset[str]:
    return frozenset(written.lower().replace(",", " ").split())


def _in_link(attributes: Attributes) -> Named:
    relations, href = relations_of(attributes), attributes.get("href")
    if "canonical" in relations:
        return
    if not _ASSET_RELATIONS.isdisjoint(relations):
        yield href, "asset", optional_text(attributes, "title")
        for written in _srcset(attributes.get("imagesrcset")):
            yield written, "asset", None
    elif not _PAGE_RELATIONS.isdisjoint(relations):
        is_translation = "alternate" in relations and "hreflang" in attributes
        yield href, "alternate" if is_translation else "link", optional_text(attributes, "title")


def _in_css(css: str) -> Named:
    urls = _remembered_css(css) if len(css) < _LONGEST_REMEMBERED_CSS else urls_in_css(css)
    return ((written, "asset", None) for written in urls)


# A site's pages repeat their style elements.
_remembered_css = lru_cache(maxsize=32)(urls_in_css)


def _images(sources: list[str], attributes: Attributes) -> Named:
    alt = optional_text(attributes, "alt")
    return ((written, IMAGE, alt) for written in sources)


def _sources(attributes: Attributes) -> list[str]:
    lazy = filter(_LIKE_A_FILE.fullmatch, filter(None, map(attributes.get, _LAZY_SOURCES)))
    return [attributes.get("src") or "", *lazy]


def _candidates(attributes: Attributes) -> Iterator[str]:
    yield from _srcset(attributes.get("srcset"))
    for name in _LAZY_SETS:
        yield from filter(_LIKE_A_FILE.fullmatch, _srcset(attributes.get(name)))


def _srcset(written: str | None) -> list[str]:
    return _SRCSET.findall(written.rstrip(", ")) if written else []
