"""A page's text, cut into passages wherever a box such as a `div` or `nav` begins or ends."""
import re
from dataclasses import dataclass
from operator import attrgetter
from typing import Iterable, Iterator, NamedTuple

from .tree import BLOCKS, Node, parse

LINE_END, LINK_START, LINK_END = "\f", "\x01", "\x02"
_CUT = "\0"  # the parser leaves none in a page


def _ids(names: Iterable[str]) -> frozenset[int]:
    """lexbor's numbers for tags, which are quicker to get than their names."""
    parents = dict.fromkeys(("caption", "tr", "td", "th"), "<table>")
    return frozenset(parse(f"{parents.get(n, '')}<{n}>").tags(n)[0].tag_id for n in names)


_TEXT, _COMMENT = (node.tag_id for node in parse("a<!---->").body.iter(include_text=True))
[_LINK], [_H1] = _ids(["a"]), _ids(["h1"])
_BOXES = _ids(
    "div ul section nav table form header footer aside article main figure figcaption dialog"
    " button blockquote".split()
)
_LINES = _ids(BLOCKS | {"img", "center"}) | _BOXES
# Ruby readings are left out too: they would stand in the middle of their words.
_UNSEEN = _ids(
    "script style svg noscript template iframe noembed noframes title select textarea rt rp".split()
)
_NOT_PLAIN = _LINES | _UNSEEN
_ID_OF = attrgetter("tag_id")
_BREAK_IN_WORD = re.compile(r"(?<=[\u3041-\u9fff])[ \t]*\r?\n[ \t]*(?=[\u3041-\u9fff])")


@dataclass(slots=True)
class Box:
    node: Node
    start: int  # it holds passages[start:end]
    end: int


class Outline(NamedTuple):
    passages: list[str]  # with LINE_END wherever a browser starts a new line
    boxes: list[Box]  # in page order. Hidden ones are among them, since scripts may show them
    headline: int | None  # the passage with the first h1


def outline_of(root: Node, marks_links: bool = False) -> Outline:
    """Most nodes are inside a paragraph, so the text of a plain one is taken in one step."""
    may_be_hidden = {node.tag_id for node in root.css("[hidden]")} - _BOXES
    not_plain = _NOT_PLAIN | may_be_hidden | ({_LINK} if marks_links else set())
    is_plain = not_plain.isdisjoint
    pieces: list[str] = []
    add = pieces.append
    boxes, cuts, headline = [], 0, None
    children: Iterator[Node] = root.iter(True)
    opened: list[tuple[Iterator[Node], Box | str]] = []  # each with what ends it
    while True:
        for node in children:
            kind = node.tag_id
            if kind == _TEXT:
                add(text_of(node))
                continue
            if kind in _UNSEEN or kind == _COMMENT or kind in may_be_hidden and is_hidden(node):
                continue
            ending: Box | str = ""
            if kind in _BOXES:
                cuts += 1
                add(_CUT)
                boxes.append(ending := Box(node, cuts, cuts))
            elif kind in _LINES:
                if kind == _H1 and headline is None:
                    headline = cuts
                inside = node.traverse()
                next(inside)
                if is_plain(map(_ID_OF, inside)):
                    add(f"\f{text_of(node)}\f")
                    continue
                add(ending := LINE_END)
            elif kind == _LINK and marks_links:
                add(LINK_START)
                ending = LINK_END
            opened.append((children, ending))
            children = node.iter(True)
            break
        else:
            if not opened:
                return Outline("".join(pieces).split(_CUT), boxes, headline)
            children, ending = opened.pop()
            if isinstance(ending, str):
                add(ending)
            else:
                ending.end = cuts = cuts + 1
                add(_CUT)


def text_of(node: Node) -> str:
    """Unlike `node.text()`, this takes time in proportion to the text."""
    try:
        text: str = node.text_lexbor()
    except RuntimeError:  # there is none
        return ""
    return text


def is_hidden(node: Node) -> bool:
    return "hidden" in node.attrs and node.attrs["hidden"] != "until-found"


def without_line_breaks_in_words(text: str) -> str:
    """Japanese and Chinese sources wrap lines in the middle of words."""
    return text if text.isascii() else _BREAK_IN_WORD.sub("", text)
