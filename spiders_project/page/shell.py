"""Tells a page that scripts have yet to fill from one that is served whole."""
from .extraction import Page
from .tree import Node

_ENOUGH_TEXT = 200
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_UNSEEN = ("script", "style", "noscript", "template", "title")
_AROUND_CONTENT = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main-app, #react-root, #app-root,"
    " app-root, [ng-view], [ui-view]"
)


def is_script_shell(page: Page) -> bool:
    """Whether it has scripts, and next to nothing to read or follow without them."""
    tree = page.tree
    if page.is_rendered or tree.body is None or not any(map(_runs, tree.tags("script"))):
        return False
    size = 0
    for node in tree.body.traverse(include_text=True):
        if node.tag == "-text" and node.parent.tag not in _UNSEEN:
            size += len(node.text(deep=False).strip())
            if size > 10 * _ENOUGH_TEXT:
                return False
    if any(_is_empty(node) for node in tree.css(_MOUNT_POINTS)):
        around = sum(len(" ".join(node.text().split())) for node in tree.css(_AROUND_CONTENT))
        return size - around < _ENOUGH_TEXT
    return size < _ENOUGH_TEXT // 4 and not tree.css(
        "a[href], h1, img, form, iframe, video, meta[http-equiv=refresh i]"
    )


def _runs(script: Node) -> bool:
    return (script.attrs.get("type") or "").strip().lower() in _SCRIPT_TYPES


def _is_empty(mount_point: Node) -> bool:
    """A word such as "Loading…" is no content."""
    return len(mount_point.text().strip()) < 40 and not mount_point.css("a[href], h1")
