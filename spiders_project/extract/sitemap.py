"""Sitemaps, judged by content: XML lists and indexes, plain text, and either gzipped."""
import re
from typing import NamedTuple

from ..items import FaultError
from .charset import decode_page
from .compression import GZIP_MAGIC, Inflater
from .urls import origin_of, resolve

_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)", re.S)


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def read_sitemap(url: str, body: bytes, limit: int) -> Sitemap:
    """Raises FaultError for what is too large, damaged or no sitemap."""
    if body.startswith(GZIP_MAGIC):
        inflater = Inflater("gzip", limit)
        body = inflater.feed(body)
        inflater.finish()
    text = decode_page(body, None, None)[0].strip()
    if not text.startswith("<"):
        if pages := _web_urls(text.splitlines(), ""):
            return Sitemap(pages, [])
        raise FaultError("protocol", "It lists no URL.")

    from lxml import etree

    # parsel's XML parser would expand entities, and so read local files.
    parser = etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    root = etree.fromstring(_escape_ampersands(text).encode(), parser)
    kind = "" if root is None else root.tag.rpartition("}")[2].rpartition(":")[2]
    if kind not in ("urlset", "sitemapindex"):
        raise FaultError("protocol", "It is not a sitemap.")
    urls = _web_urls([each.text or "" for each in root.iterfind("*/{*}loc")], url)
    return Sitemap(urls, []) if kind == "urlset" else Sitemap([], urls)


def _escape_ampersands(text: str) -> str:
    """Hand-made sitemaps leave `&` bare, and a recovering parser would drop it from the URL."""
    return _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text)


def _web_urls(lines: list[str], base: str) -> list[str]:
    urls = (resolve(line, base) for line in lines if line.strip())
    return [url for url in urls if url and origin_of(url)]
