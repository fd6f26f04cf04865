"""Sitemaps, judged by content: XML lists, indexes and feeds, or plain text, gzipped or not.

The entries are picked out one by one. An XML parser, even a recovering one, lets one flaw in a
hand-made file corrupt or swallow the entries after it.
"""
import re
from html import unescape
from typing import Iterator, NamedTuple

from .encodings.charset import decode_page
from .http.compression import GZIP_MAGIC, Inflater
from .urls import origin_of, resolve

_ROOT = re.compile(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed)[\s>/]")
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)"
    r"|<(?P<end>/?)(?P<prefix>\w{1,40}:|)(?P<name>url|sitemap|item|entry|source|loc|link)"
    r"(?P<attributes>[\s/][^<>]*|)>",
    re.S,
)
_TEXT = re.compile(r"(?:\s*<!--[^<>]*>)?\s*(?:<!\[CDATA\[(?P<raw>[^<>]*)]]>|(?P<text>[^<]*))")
_ATTRIBUTE = re.compile(r"""\s(rel|href)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# Only these: hand-made sitemaps leave `&` bare, and `&copy=1` is no character.
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_LOCATION_OF = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def read_sitemap(url: str, body: bytes, limit: int) -> Sitemap | None:
    """None for what is no sitemap. Raises FaultError for one that is too large or damaged."""
    if body.startswith(GZIP_MAGIC):
        inflater = Inflater("gzip", limit)
        body = inflater.feed(body)
        inflater.finish()
    text = decode_page(body, None, None)[0].strip()
    start = _ROOT.search(text)  # a script's warning may stand before it
    if start is None:
        pages = [] if text.startswith("<") else _web_urls(text.splitlines(), "")
        return Sitemap(pages, []) if pages else None
    pages = []
    sitemaps: list[str] = []
    for entry, location in _entries(text, start.start()):
        (sitemaps if entry == "sitemap" else pages).append(location)
    return Sitemap(_web_urls(pages, url), _web_urls(sitemaps, url))


def _entries(text: str, start: int) -> Iterator[tuple[str, str]]:
    """Each entry's kind and location. An image's `loc` has another prefix than its entry."""
    entry = prefix = ""
    in_source = False  # Atom's, whose links are another feed's
    for tag in _TAG.finditer(text, start):
        name = tag["name"]
        if name in _LOCATION_OF:
            if not entry or tag["prefix"] == prefix:
                entry, prefix = "" if tag["end"] else name, tag["prefix"]
                in_source = False
        elif name == "source":
            in_source = not tag["end"] and not tag["attributes"].endswith("/")
        elif name == _LOCATION_OF.get(entry, "") and tag["prefix"] == prefix:
            if not tag["end"] and not in_source:
                yield entry, _location(tag, text)


def _location(tag: re.Match[str], text: str) -> str:
    attributes = {name: one + other for name, one, other in _ATTRIBUTE.findall(tag["attributes"])}
    if "href" in attributes:  # Atom's other relations, such as `edit`, are no pages
        is_page = attributes.get("rel", "alternate") == "alternate"
        return _unescaped(attributes["href"]) if is_page else ""
    found = _TEXT.match(text, tag.end())
    assert found is not None
    if found["raw"] is not None:
        return found["raw"]
    return _unescaped(found["text"]) if found.end() < len(text) else ""  # else the file was cut


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda found: unescape(found[0]), text)


def _web_urls(lines: list[str], base: str) -> list[str]:
    urls = (resolve(line, base) for line in lines if line.strip())
    return [url for url in urls if url and origin_of(url)]
