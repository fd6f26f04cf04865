"""Sitemaps, judged by content: XML lists, indexes and feeds, or plain text, gzipped or not."""
import re
from typing import NamedTuple

from .encodings.charset import decode_page
from .http.compression import GZIP_MAGIC, Inflater
from .urls import origin_of, resolve

_ROOT = re.compile(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed)[\s>/]")
_LOCATIONS = {"rss": "*/{*}item/{*}link", "feed": "{*}entry/{*}link"}
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)", re.S)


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

    from lxml import etree

    # parsel's XML parser would expand entities, and so read local files.
    parser = etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    root = etree.fromstring(_escape_ampersands(text[start.start() :]).encode(), parser)
    entries = () if root is None else root.iterfind(_LOCATIONS.get(start[1], "*/{*}loc"))
    urls = _web_urls([each.text or each.get("href", "") for each in entries], url)
    return Sitemap([], urls) if start[1] == "sitemapindex" else Sitemap(urls, [])


def _escape_ampersands(text: str) -> str:
    """Hand-made sitemaps leave `&` bare, and a recovering parser would drop it from the URL."""
    return _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text)


def _web_urls(lines: list[str], base: str) -> list[str]:
    urls = (resolve(line, base) for line in lines if line.strip())
    return [url for url in urls if url and origin_of(url)]
