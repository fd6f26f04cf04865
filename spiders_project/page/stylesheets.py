"""From a stylesheet's bytes to the links of its row."""
from ..items import Link
from ..web.css import decode_stylesheet, urls_in_css
from ..web.urls import has_other_scheme, resolve
from .extraction import Document


def read_stylesheet(document: Document) -> list[Link]:
    css = decode_stylesheet(document.body, document.content_type)
    urls = (resolve(written, document.url) or written for written in urls_in_css(css))
    return [
        {"url": url, "kind": "asset", "text": "", "title": None, "nofollow": False}
        for url in dict.fromkeys(urls)
        if not has_other_scheme(url)
    ]
