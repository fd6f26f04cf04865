"""HTML parsed as a browser parses it, within the limit on nesting."""
import re
from collections import Counter, defaultdict
from functools import cached_property
from operator import attrgetter
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from ..items import FaultError
from ..web.text import collapse

MAX_NESTING = 10_000
BLOCKS = frozenset(
    "address article aside blockquote br button caption dd details div dl dt figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary "
    "table td th tr ul".split()
)

# selectolax's type stubs leave out most of its lexbor interface.
Node = Any

LINKING = frozenset(
    "a link script img meta area frame iframe source video audio track embed object input noframes"
    " style use image feimage feImage".split()
)
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_INDEXED = LINKING | HEADINGS | {"title", "base", "template", "form", "main"}
# lexbor's numbers for the other tags, as they are met. A number is quicker to get than a name.
_PASSED_OVER: set[int] = set()
_FIXED_IDS = 256  # beyond these, a tag's number holds only within its page
_NOT_PLAIN = BLOCKS | {"img", "script", "style"}
_TAG_OF = attrgetter("tag")
_STRIDE = 16 * 1024
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*)[^<>]*",
    re.S | re.I,
)
_NEVER_NESTED = frozenset(
    "a area base body br col dd dt embed form frame head hr html img input li link meta option p "
    "param source tbody td th tr track wbr".split()
)


class Tree:
    """selectolax's lexbor tree, with the elements that extractors ask for found in one pass."""

    def __init__(self, text: str) -> None:
        parsed: Any = LexborHTMLParser(text)
        self.root, self.head, self.body = parsed.root, parsed.head, parsed.body
        self.css, self.css_first, self._find_tags = parsed.css, parsed.css_first, parsed.tags

    def tags(self, name: str) -> list[Node]:
        return self._by_name.get(name, []) if name in _INDEXED else list(self._find_tags(name))

    @cached_property
    def elements(self) -> list[tuple[str, Node]]:
        """Those in _INDEXED, in page order, each with its name."""
        passed_over = _PASSED_OVER
        found = [
            (node.tag, node) for node in self.root.traverse() if node.tag_id not in passed_over
        ]
        if others := [node for name, node in found if name not in _INDEXED]:
            passed_over.update(node.tag_id for node in others if node.tag_id < _FIXED_IDS)
            return [each for each in found if each[0] in _INDEXED]
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Node]]:
        by_name = defaultdict(list)
        for name, node in self.elements:
            by_name[name].append(node)
        return by_name


def parse(text: str) -> Tree:
    if _may_be_too_nested(text) and _is_too_nested(text):
        raise FaultError("too-nested", f"Elements are nested over {MAX_NESTING:,} levels deep.")
    return Tree(text)


def label_of(node: Node) -> str:
    """What a reader sees in a link or heading: its text, or else its images' alt text."""
    child = node.child
    if child is None:
        return ""
    only_text = child.tag == "-text" and child.next is None
    if only_text:
        return collapse(node.text())
    inside = node.traverse()
    next(inside)
    if _NOT_PLAIN.isdisjoint(map(_TAG_OF, inside)):
        return collapse(node.text())
    pieces, alts = [], []
    for part in node.traverse(include_text=True):
        tag = part.tag
        if tag == "-text":
            if part.parent.tag not in ("script", "style"):
                pieces.append(part.text(deep=False))
        elif tag in BLOCKS:
            pieces.append(" ")
        elif tag == "img":
            alts.append(part.attrs.get("alt") or "")
    return collapse("".join(pieces)) or collapse(" ".join(alts))


def _may_be_too_nested(text: str) -> bool:
    """Opening less closing tags, counted at the speed of a memory scan."""
    if len(text) < 3 * MAX_NESTING or text.count("<") < MAX_NESTING:
        return False
    depth = 0
    for start in range(0, len(text), _STRIDE):
        end = start + _STRIDE
        depth = max(0, depth + text.count("<", start, end) - 2 * text.count("</", start, end))
        if depth > MAX_NESTING:
            return True
    return False


def _is_too_nested(text: str) -> bool:
    """An estimate from the tags: the parser's own time grows with depth times elements."""
    stack: list[str] = []
    open_now: Counter[str] = Counter()
    for tag in _TAG.finditer(text):
        name = (tag[3] or "").lower()
        if not name or tag[0].endswith("/"):
            continue
        if tag[2]:
            while open_now[name]:
                open_now[closed := stack.pop()] -= 1
                if closed == name:
                    break
        elif name not in _NEVER_NESTED:
            stack.append(name)
            open_now[name] += 1
            if len(stack) > MAX_NESTING:
                return True
    return False
