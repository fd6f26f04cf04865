"""HTML parsed as a browser parses it."""
from collections import defaultdict
from functools import cached_property
from operator import attrgetter
from typing import Any, Iterable, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from ..web.text import collapse
from .nesting import check_nesting

# selectolax's type stubs leave out most of its lexbor interface.
Node = Any
Attributes = dict[str, str | None]
_lexbor: Any = LexborHTMLParser


def tag_ids(names: Iterable[str]) -> frozenset[int]:
    """lexbor's numbers for HTML's own tags, which are quicker to get than their names."""
    parents = dict.fromkeys(("caption", "tr", "td", "th"), "<table>")
    return frozenset(_lexbor(f"{parents.get(n, '')}<{n}>").tags(n)[0].tag_id for n in names)


TEXT, COMMENT = (node.tag_id for node in _lexbor("a<!---->").body.iter(include_text=True))
[ANCHOR], [_IMAGE] = tag_ids(["a"]), tag_ids(["img"])
BLOCKS = tag_ids(
    "address article aside blockquote br button caption dd details div dl dt figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary "
    "table td th tr ul".split()
)
id_of = attrgetter("tag_id")

_LINKING = frozenset(
    "link script img meta area frame iframe source video audio track embed object input noframes"
    " style use image feimage feImage".split()
)
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_INDEXED = _LINKING | _HEADINGS | {"a", "title", "base", "template", "form", "main"}
_PASSED_OVER: set[int] = set()  # the numbers of the other tags, as they are met
_FIXED_IDS = 256  # beyond these, a tag's number holds only within its page
_CODE = tag_ids(["script", "style"])
_is_plain_label = (BLOCKS | _CODE | {_IMAGE}).isdisjoint


class Index(NamedTuple):
    """The elements that extractors ask for, each list in page order."""

    linking: list[Node]  # those that can name a URL
    headings: list[Node]
    by_name: dict[str, list[Node]]


class Tree:
    """selectolax's lexbor tree, with an index that is made in one pass."""

    def __init__(self, utf8: bytes) -> None:
        parsed = _lexbor(utf8)
        self.root, self.head, self.body = parsed.root, parsed.head, parsed.body
        self.css, self.css_first, self._find_tags = parsed.css, parsed.css_first, parsed.tags

    def tags(self, name: str) -> list[Node]:
        return self.index.by_name.get(name, []) if name in _INDEXED else [*self._find_tags(name)]

    @cached_property
    def index(self) -> Index:
        linking, headings, by_name = index = Index([], [], defaultdict(list))
        passed_over, anchors = _PASSED_OVER, by_name["a"]
        for node in [node for node in self.root.traverse() if node.tag_id not in passed_over]:
            if node.tag_id == ANCHOR:
                linking.append(node)
                anchors.append(node)
            elif (name := node.tag) in _INDEXED:
                by_name[name].append(node)
                if name in _LINKING:
                    linking.append(node)
                elif name in _HEADINGS:
                    headings.append(node)
            elif node.tag_id < _FIXED_IDS:
                passed_over.add(node.tag_id)
        return index


def parse(html: str | bytes) -> Tree:
    """Bytes must be UTF-8. Raises FaultError for a page that is nested too deeply."""
    utf8 = html.encode(errors="replace") if isinstance(html, str) else html
    check_nesting(utf8)
    return Tree(utf8)


def text_of(node: Node) -> str:
    """Unlike `node.text()`, this takes time in proportion to the text."""
    try:
        text: str = node.text_lexbor()
    except RuntimeError:  # there is none
        return ""
    return text


def label_of(node: Node) -> str:
    """What a reader sees in a link or heading: its text, or else its images' alt text."""
    child = node.first_child
    if child is None:
        return ""
    if child.tag_id == TEXT and child.next is None:
        return collapse(text_of(child))
    inside = node.traverse()
    next(inside)
    if _is_plain_label(map(id_of, inside)):
        return collapse(text_of(node))
    pieces, alts, has_code = [], [], False
    for part in node.traverse(True):
        kind = part.tag_id
        if kind == TEXT:
            if not has_code or part.parent.tag_id not in _CODE:
                pieces.append(text_of(part))
        elif kind in BLOCKS:
            pieces.append(" ")
        elif kind == _IMAGE:
            alts.append(part.attrs.get("alt") or "")
        elif kind in _CODE:
            has_code = True
    return collapse("".join(pieces)) or collapse(" ".join(alts))
