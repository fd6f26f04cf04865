"""From a page's bytes to its row fields. Live, saved and archived pages all come through here."""
import hashlib
import re
from typing import Any, NamedTuple

from ..items import Exchange
from ..web.encodings.charset import Choice, decode_page, is_final, is_plain_ascii
from ..web.http.media import header_text
from ..web.robots import join_directives
from ..web.text import collapse
from .extractors.columns import Columns, column_values
from .extractors.links import LinkCollector
from .tree import Node, Tree, label_of, parse

# A stray tag often pushes the description into the body. It counts near the top only, so that a
# page without one need not be downloaded whole to know it.
_DESCRIPTION_REACH = 32 * 1024
_ELEMENT_WEIGHT = 32
_END_MARK = "\U0010fffd"
# In XHTML these are empty. Read as HTML, they would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(a|h1|iframe|script|style|textarea|title)(\s[^<>]*)?/>")


class Document(NamedTuple):
    """What extraction needs of an exchange, and of the crawl's arguments."""

    url: str
    body: bytes
    content_type: str | None = None
    robots_headers: tuple[str, ...] = ()
    refresh: str | None = None
    partial: bool = False
    given_encoding: str | None = None
    columns: Columns = ()


def document_of(exchange: Exchange, given_encoding: str | None, columns: Columns = ()) -> Document:
    refresh = exchange.header("refresh")
    return Document(
        exchange.url,
        exchange.body or b"",
        ", ".join(exchange.headers.get("content-type", ())),
        tuple(map(header_text, exchange.headers.get("x-robots-tag", ()))),
        refresh and header_text(refresh),
        exchange.partial,
        given_encoding,
        columns,
    )


def text_of(document: Document) -> tuple[str, Choice]:
    """The page as text for an HTML parser, and how its encoding was chosen."""
    text, choice = decode_page(document.body, document.content_type, document.given_encoding)
    if "xhtml+xml" in (document.content_type or "").lower():
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return text, choice


def read_page(document: Document) -> dict[str, Any]:
    """The row fields that come from the page. Raises FaultError for one past the limits."""
    text, choice = text_of(document)
    tree = parse(text)
    metas = _named_metas(tree)
    fields = {
        "title": _title(tree),
        "description": _description(tree, metas),
        "lang": tree.root.attrs.get("lang") or tree.root.attrs.get("xml:lang"),
        "declared_encoding": choice.declared,
    }
    if fields["lang"] is None and "lang" in tree.root.attrs:
        fields["lang"] = ""
    if not document.partial or is_final(document.body, choice):
        fields.update(encoding=choice.encoding, encoding_source=choice.source)
    if document.partial:
        return {**fields, "links": None, "images": None}

    collector = LinkCollector(document.url, tree, choice.encoding)
    collector.add_refresh(document.refresh or "")
    collector.collect(tree)
    directives = [_content(node) for name, node in metas if name == "robots"]
    return {
        **fields,
        "h1": next(map(label_of, tree.tags("h1")), None),
        "canonical": collector.canonical,
        "robots": join_directives([*directives, *document.robots_headers]),
        "content_hash": hashlib.sha256(document.body).hexdigest(),
        "extra": column_values(text, document.columns) if document.columns else None,
        "links": collector.links,
        "images": collector.images,
    }


def is_settled(document: Document) -> bool:
    """Whether the start of a page already gives the title and description that all of it would."""
    text, choice = text_of(document)
    tree = parse(text + _END_MARK)
    title, description = _title(tree), _description(tree, _named_metas(tree))
    if title is None or _END_MARK in title:
        return False
    if description is None and not _past_reach(tree, None):
        return False
    if is_plain_ascii(document.body) or (title + (description or "")).isascii():
        return True
    return is_final(document.body, choice)


def _title(tree: Tree) -> str | None:
    for node in tree.tags("title"):
        ancestor = node.parent
        while ancestor is not None and ancestor.tag not in ("svg", "math"):
            ancestor = ancestor.parent
        if ancestor is None:
            return collapse(node.text())
    return None


def _named_metas(tree: Tree) -> list[tuple[str, Node]]:
    return [((node.attrs.get("name") or "").strip().lower(), node) for node in tree.tags("meta")]


def _content(meta: Node) -> str:
    return collapse(meta.attrs.get("content") or "")


def _description(tree: Tree, metas: list[tuple[str, Node]]) -> str | None:
    for name, node in metas:
        if name == "description" and "content" in node.attrs:
            in_head = node.parent.tag in ("head", "noscript")
            return _content(node) if in_head or not _past_reach(tree, node.attributes) else None
    return None


def _past_reach(tree: Tree, meta: dict[str, str | None] | None) -> bool:
    """Whether the body outgrows the description's reach before this meta tag, or its own end."""
    size = 0
    for node in tree.body.traverse(include_text=True) if tree.body is not None else ():
        if node.tag == "meta" and node.attributes == meta:
            break
        if node.tag != "-text":
            size += _ELEMENT_WEIGHT
        elif node.parent.tag not in ("script", "style"):
            size += len(node.text(deep=False))
        if size > _DESCRIPTION_REACH:
            return True
    return False
