"""The text that a reader sees on a page."""
from ..search.terms import without_line_breaks_in_words
from ..web.text import normalise
from .extraction import Page
from .tree import BLOCKS

# Ruby readings are left out too: they would stand in the middle of their words.
_UNSEEN = ":is(script,style,template,title,iframe,noembed,noframes,noscript,rt,rp,[hidden])"
_BETWEEN_WORDS = BLOCKS | {"img"}


def visible_text(page: Page) -> str:
    tree = page.tree
    if tree.body is None:
        return ""
    for node in reversed(tree.body.css(_UNSEEN)):
        if node.tag != "body":
            node.decompose()
    pieces = []
    for node in tree.body.traverse(include_text=True):
        previous = node.prev
        if node.tag in _BETWEEN_WORDS or (previous is not None and previous.tag in BLOCKS):
            pieces.append("\f")
        if node.tag == "-text":
            pieces.append(node.text(deep=False))
    return normalise(without_line_breaks_in_words("".join(pieces)))
