"""The Extractor seam: a pure function from a parsed page to row fields."""
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Callable, NamedTuple

from ..items import EXTRA_TYPES, FIELD_NAMES, Exchange
from ..web.encodings.charset import decode_page
from ..web.urls import resolve
from .shell import is_script_shell
from .tree import Attributes, Node, Tree, parse

Fields = dict[str, Any]
Columns = tuple[tuple[str, str], ...]  # (name, rule), as `column_rule` writes them

# In XHTML these are empty. Read as HTML, they would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(a|h1|iframe|script|style|textarea|title)(\s[^<>]*)?/>")
_TYPE_NAMES: dict[Any, str] = {kind: name for name, kind in EXTRA_TYPES.items()}
_TYPE_NAMES.update({str: "text", list[str]: "texts"})


class Options(NamedTuple):
    """What a crawl's arguments and settings say about reading pages."""

    extractors: tuple[str, ...] = ()  # import paths, in order
    encoding: str | None = None
    columns: Columns = ()
    audit: bool = True
    text: bool = False
    fragments: bool = True
    ignore_params: tuple[str, ...] = ()


class Document(NamedTuple):
    """What extraction needs of an exchange."""

    url: str
    body: bytes
    headers: dict[str, list[str]] = {}  # lower-case names, Latin-1 values
    partial: bool = False
    dom: str | None = None  # after scripts ran; it is read in place of the body

    @classmethod
    def of(cls, exchange: Exchange) -> "Document":
        dom = exchange.rendering.html if exchange.rendering else None
        url = exchange.url.partition("#")[0]  # a hash route's links resolve as its document's do
        return cls(url, exchange.body or b"", exchange.headers, exchange.partial, dom)

    @property
    def content_type(self) -> str:
        return ", ".join(self.headers.get("content-type", ()))


class Meta(NamedTuple):
    name: str  # in lower case
    attributes: Attributes
    node: Node


class Page:
    """A decoded and parsed page. Extractors share it, so none may change its tree."""

    def __init__(self, document: Document, options: Options = Options()) -> None:
        self.url, self.body, self.headers, self.is_partial, dom = document
        self.options = options
        self.is_rendered = dom is not None
        content_type = document.content_type
        text, self.choice = decode_page(self.body, content_type, options.encoding, url=self.url)
        if dom is not None:
            text = dom
        elif "xhtml+xml" in content_type.lower():
            text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
        # As the parser takes it. One emoji would make a string four times this size.
        self.utf8 = text.encode(errors="replace")
        self.fields: Fields = {}  # what the extractors before this one have found

    @cached_property
    def source(self) -> str:
        return self.utf8.decode()

    @cached_property
    def tree(self) -> Tree:
        """selectolax's lexbor tree, built as a browser builds it."""
        return parse(self.utf8)

    @cached_property
    def metas(self) -> list[Meta]:
        found = [(node.attributes, node) for node in self.tree.tags("meta")]
        return [Meta((each.get("name") or "").strip().lower(), each, node) for each, node in found]

    @cached_property
    def versions(self) -> list[Attributes]:
        """The `link` elements that may name a canonical URL or a translation."""
        links = (node.attributes for node in self.tree.tags("link"))
        return [
            each for each in links if "hreflang" in each or "canon" in str(each.get("rel")).lower()
        ]

    @cached_property
    def anchors(self) -> dict[str, None]:
        """The names by which a fragment can lead to a place in the page."""
        ids = map(attrgetter("id"), self.tree.css("[id]"))
        names = [node.attrs["name"] for node in self.tree.css("a[name]")]
        return dict.fromkeys(filter(None, chain(ids, names)))

    @cached_property
    def is_script_shell(self) -> bool:
        return not self.is_rendered and is_script_shell(self.tree, self.utf8, self.anchors)

    @cached_property
    def base(self) -> str:
        """The URL against which the page's links are resolved."""
        for node in self.tree.tags("base"):
            if "href" in node.attrs:
                base = resolve(node.attrs["href"] or "", self.url, self.choice.encoding) or ""
                return base if base.startswith(("http:", "https:", "file:")) else self.url
        return self.url

    def resolve(self, written: str) -> str | None:
        """The absolute URL without its fragment, or None if a browser would refuse it."""
        return resolve(written, self.base, self.choice.encoding)


@dataclass(frozen=True)
class Extractor:
    function: Callable[[Page], Fields]
    row_fields: tuple[str, ...]  # those that Row declares
    extra_fields: dict[str, str]  # the user's own, each with its name in EXTRA_TYPES
    when: Callable[[Options], bool]
    reads_partial: bool

    def __call__(self, page: Page) -> Fields:
        return self.function(page)


def extractor(
    *row_fields: str,
    when: Callable[[Options], bool] = lambda options: True,
    reads_partial: bool = False,
    **extra_fields: Any,
) -> Callable[[Callable[[Page], Fields]], Extractor]:
    """Declares the fields that a function fills: Row's by name, and new ones as `name=type`."""
    if unknown := set(row_fields) - set(FIELD_NAMES):
        raise TypeError(f"A row has no field {unknown.pop()}. Declare it as name=type.")
    for name, kind in extra_fields.items():
        if name in FIELD_NAMES or kind not in _TYPE_NAMES:
            raise TypeError(f"{name} must be a new name, of str, int, float, bool or list[str].")
    types = {name: _TYPE_NAMES[kind] for name, kind in extra_fields.items()}
    return lambda function: Extractor(function, row_fields, types, when, reads_partial)


def in_audits(options: Options) -> bool:
    """The `when` of the facts that `audit=false` leaves null."""
    return options.audit
