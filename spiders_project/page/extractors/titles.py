"""A page's title, description, main heading and language."""
from ...web.text import collapse
from ..extraction import Fields, Page, extractor
from ..tree import Node, Tree, label_of, text_of

# A stray tag often pushes the description into the body. It counts near the top only, so that a
# page without one need not be downloaded whole to know it.
_DESCRIPTION_REACH = 32 * 1024
_ELEMENT_WEIGHT = 32


@extractor("title", "description", "lang", reads_partial=True)
def titles(page: Page) -> Fields:
    title, root = title_element(page.tree), page.tree.root.attrs
    return {
        "title": None if title is None else collapse(text_of(title)),
        "description": _description(page, is_streamed(title)),
        "lang": root.get("lang") or root.get("xml:lang") or ("" if "lang" in root else None),
    }


@extractor("h1")
def main_heading(page: Page) -> Fields:
    return {"h1": next(map(label_of, page.tree.tags("h1")), None)}


def title_element(tree: Tree) -> Node | None:
    for node in tree.tags("title"):
        ancestor = node.parent
        while ancestor is not None and ancestor.tag not in ("svg", "math"):
            ancestor = ancestor.parent
        if ancestor is None:
            return node
    return None


def is_streamed(title: Node | None) -> bool:
    """With no title in its head, a page may send its tags last, as Next.js does."""
    return title is None or title.parent.tag != "head"


def _description(page: Page, is_streamed: bool) -> str | None:
    for name, attributes, node in page.metas:
        if name == "description" and "content" in attributes:
            in_head = node.parent.tag in ("head", "noscript")
            if in_head or is_streamed or not past_reach(page.tree, attributes):
                return collapse(attributes["content"] or "")
            break
    return None


def past_reach(tree: Tree, meta: dict[str, str | None] | None) -> bool:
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
