"""A page's text, cut into passages wherever a box such as a `div` or `nav` begins or ends."""
import re
from dataclasses import dataclass
from typing import Iterator, NamedTuple

from .tree import ANCHOR, BLOCKS, COMMENT, TEXT, Node, id_of, tag_ids, text_of

LINE_END, LINK_START, LINK_END = "\f", "\x01", "\x02"
_CUT = "\0"  # the parser leaves none in a page

[_H1] = tag_ids(["h1"])
_BOXES = tag_ids(
    "div ul section nav table form header footer aside article main figure figcaption dialog"
    " button blockquote".split()
)
_MENUS = tag_ids(["nav", "footer"])
_LINES = BLOCKS | tag_ids(["img", "center"]) | _BOXES
# Ruby readings are left out too: they would stand in the middle of their words.
_UNSEEN = {COMMENT} | tag_ids(
    "script style svg noscript template iframe noembed noframes title select textarea rt rp".split()
)
_NOT_PLAIN = _LINES | _UNSEEN - {COMMENT}
_DEEPEST_LOOK = 20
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


def outline_of(root: Node, marks_links: bool = False, skips_menus: bool = False) -> Outline:
    """Most nodes are inside a paragraph, so the text of a plain one is taken in one step."""
    may_be_hidden = set(map(id_of, root.css("[hidden]"))) - _BOXES
    marked = ANCHOR if marks_links else None
    is_plain = (_NOT_PLAIN | may_be_hidden | {marked}).isdisjoint
    pieces: list[str] = []
    add = pieces.append
    boxes, cuts, headline = [], 0, None
    children: Iterator[Node] = root.iter(True)
    opened: list[tuple[Iterator[Node], Box | str]] = []  # each with what ends it
    while True:
        for node in children:
            kind = node.tag_id
            if kind == TEXT:
                add(text_of(node))
                continue
            if kind in _UNSEEN or kind in may_be_hidden and is_hidden(node):
                continue
            ending: Box | str = ""
            if kind in _BOXES:
                if skips_menus and kind in _MENUS and _H1 not in map(id_of, node.traverse()):
                    add(LINE_END)
                    continue
                cuts += 1
                add(_CUT)
                boxes.append(ending := Box(node, cuts, cuts))
            else:
                if kind in _LINES:
                    if kind == _H1 and headline is None:
                        headline = cuts
                    add(ending := LINE_END)
                elif kind == marked:
                    add(LINK_START)
                    ending = LINK_END
                inside = node.traverse()
                next(inside)
                # Among inline tags, a look ahead at every level would take quadratic time.
                if (ending or len(opened) < _DEEPEST_LOOK) and is_plain(map(id_of, inside)):
                    add(f"{text_of(node) if node.first_child else ''}{ending}")
                    continue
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


def is_hidden(node: Node) -> bool:
    return "hidden" in node.attrs and node.attrs["hidden"] != "until-found"


def without_line_breaks_in_words(text: str) -> str:
    """Japanese and Chinese sources wrap lines in the middle of words."""
    return text if text.isascii() else _BREAK_IN_WORD.sub("", text)
