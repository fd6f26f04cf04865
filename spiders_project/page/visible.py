"""The text that a reader sees on a page."""
from ..web.text import normalise
from .extraction import Page
from .outline import LINE_END, is_hidden, outline_of, without_line_breaks_in_words


def visible_text(page: Page) -> str:
    if page.tree.body is None:
        return ""
    passages, boxes, _ = outline_of(page.tree.body)
    done = 0
    for box in boxes:
        if box.start >= done and is_hidden(box.node):
            passages[box.start : box.end] = [""] * (box.end - box.start)
            done = box.end
    return normalise(without_line_breaks_in_words(LINE_END.join(passages)))
