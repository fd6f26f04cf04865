"""Tells a page that scripts have yet to fill from one that is served whole."""
from typing import Container

from .tree import TEXT, Node, Tree, tag_ids, text_of

_ENOUGH_TEXT, _TOP = 200, 32 * 1024
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_UNSEEN = tag_ids(["script", "style", "noscript", "template", "title"])
_AROUND_CONTENT = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_ENOUGH_TAGS = {b"</p>": 8, b"</a>": 40}
_MOUNT_POINTS = "root app __next __nuxt ___gatsby svelte main-app react-root app-root".split()
_CONTENT = "a[href], h1, img, form, iframe, video, meta[http-equiv=refresh i]"


def may_be_script_shell(body: bytes) -> bool:
    """A page with many links or paragraphs is served whole, as can be seen without parsing it."""
    if any(body.count(tag, 0, _TOP) >= many for tag, many in _ENOUGH_TAGS.items()):
        return False
    return b"<script" in body or b"<SCRIPT" in body or b"<\0s\0c\0r" in body


def is_script_shell(tree: Tree, source: bytes, ids: Container[str]) -> bool:
    """Whether it has scripts, and next to nothing to read or follow without them."""
    if len(tree.tags("a")) >= _ENOUGH_TAGS[b"</a>"]:
        return False
    if tree.body is None or not any(map(_runs, tree.tags("script"))):
        return False
    mount_points = [f"#{name}" for name in _MOUNT_POINTS if name in ids]
    if not mount_points and (b"<app-root" in source or b"-view" in source):
        mount_points = ["app-root", "[ng-view]", "[ui-view]"]  # Angular's
    if mount_points and any(map(_is_empty, tree.css(", ".join(mount_points)))):
        around = sum(len(" ".join(node.text().split())) for node in tree.css(_AROUND_CONTENT))
        return not _has_text(tree.body, min(around + _ENOUGH_TEXT, 10 * _ENOUGH_TEXT))
    if _has_text(tree.body, _ENOUGH_TEXT // 4):
        return False
    in_frame = sum(len(node.css(_CONTENT)) for node in tree.css(_AROUND_CONTENT))
    return len(tree.css(_CONTENT)) <= in_frame


def _has_text(body: Node, enough: int) -> bool:
    for node in body.traverse(include_text=True):
        if node.tag_id == TEXT and (text := text_of(node).strip()):
            if node.parent.tag_id not in _UNSEEN and (enough := enough - len(text)) <= 0:
                return True
    return False


def _runs(script: Node) -> bool:
    return (script.attrs.get("type") or "").strip().lower() in _SCRIPT_TYPES


def _is_empty(mount_point: Node) -> bool:
    """A word such as "Loading…" is no content."""
    return len(mount_point.text().strip()) < 40 and not mount_point.css("a[href], h1")
