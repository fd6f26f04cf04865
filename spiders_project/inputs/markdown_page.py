"""A Markdown document as the page that GitHub shows for it."""
import re
import unicodedata
from html import escape
from typing import Any, Iterator

from ..web.encodings.charset import decode_page
from .plaintext import find_urls

MARKDOWN_ENDINGS = (".md", ".markdown", ".mdown", ".mkd")

_URL_START = re.compile(r"https?://|www\.")
_FOOTNOTE = re.compile(r"^( {0,3}\[\^[^\]]+\]):", re.M)  # CommonMark would take it for a link


def markdown_as_page(content: bytes) -> bytes:
    from markdown_it import MarkdownIt  # slow to import

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    environment: dict[str, object] = {}
    tokens = markdown.parse(_FOOTNOTE.sub(r"\1", decode_page(content, None, None)[0]), environment)
    taken: dict[str, int] = {}
    for token, inline in zip(tokens, tokens[1:]):
        if token.type == "heading_open":
            parts = (each for each in inline.children or () if each.type in ("text", "code_inline"))
            text = "".join(each.content for each in parts).strip().lower()
            name = slug = "".join(filter(_is_in_slugs, text)).replace(" ", "-")
            while name in taken:
                taken[slug] += 1
                name = f"{slug}-{taken[slug]}"
            taken[name] = 0
            token.attrSet("id", name)
    body = markdown.renderer.render(tokens, markdown.options, environment)
    links = "".join(f'<a href="{escape(url)}"></a>' for url in find_urls(_prose(tokens)))
    return f"<!DOCTYPE html><body>{body}{links}".encode()


def _is_in_slugs(character: str) -> bool:
    return character in " -" or unicodedata.category(character).startswith(
        ("L", "M", "Nd", "Nl", "Pc")
    )


def _prose(tokens: list[Any]) -> Iterator[str]:
    """The text outside links and code, in which GitHub links any URL."""
    in_link = False
    for token in (child for block in tokens for child in block.children or ()):
        if token.type in ("link_open", "link_close"):
            in_link = token.type == "link_open"
        elif token.type == "text" and not in_link and _URL_START.search(token.content):
            yield f"in {token.content}"
