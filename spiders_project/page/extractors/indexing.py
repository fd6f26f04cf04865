"""What a page tells search engines about itself."""
from typing import Iterator

from ...web.http.media import header_text
from ...web.indexing import header_links, indexability_of, is_same_url
from ...web.robots import join_directives
from ...web.text import collapse
from ...web.urls import resolve
from ..elements import relations_of
from ..extraction import Fields, Page, extractor, in_audits
from .markup import noted


@extractor("canonical", "robots")
def directives(page: Page) -> Fields:
    in_tags = [
        ("" if name == "robots" else "googlebot: ") + collapse(attributes.get("content") or "")
        for name, attributes, _ in page.metas
        if name in ("robots", "googlebot")
    ]
    in_headers = map(header_text, page.headers.get("x-robots-tag", ()))
    return {
        "canonical": next((url for url, language in _versions(page) if language is None), None),
        "robots": join_directives([*in_tags, *in_headers]),
    }


@extractor("indexability", "hreflang", "markup", when=in_audits)
def indexing(page: Page) -> Fields:
    canonical, seen = page.fields.get("canonical"), {}
    alternates: dict[tuple[str, str], None] = {}
    for url, language in _versions(page):
        if language is not None:
            alternates[language, url] = None
        elif canonical and not is_same_url(url, canonical):
            seen["conflicting-canonicals"] = f"{canonical} and {url}"
    return {
        "indexability": indexability_of(page.url, canonical, page.fields.get("robots")),
        "hreflang": [{"lang": lang, "url": url} for lang, url in alternates],
        "markup": noted(page, seen),
    }


def _versions(page: Page) -> Iterator[tuple[str, str | None]]:
    """Each canonical URL with None, and each alternate with its language. Tags come first."""
    in_header = header_links(map(header_text, page.headers.get("link", ())))
    for links, base in (page.versions, None), (in_header, page.url):
        for link in links:
            relations = relations_of(link)
            if "canonical" in relations:
                language = None
            elif "alternate" in relations and "hreflang" in link and not _is_feed(link):
                language = collapse(link["hreflang"] or "")
            else:
                continue
            if (href := link.get("href")) is not None:
                url = resolve(href, base) if base else page.resolve(href)
                yield url or href.strip(), language


def _is_feed(link: dict[str, str | None]) -> bool:
    return (link.get("type") or "").lower().endswith(("rss+xml", "atom+xml", "json"))
