"""A page's JSON-LD and microdata items."""
import re
from typing import Any, Iterator

import orjson

from ...web.text import collapse
from ..extraction import Fields, Page, extractor, in_audits
from ..tree import Node
from .markup import noted

Item = dict[str, Any]

_DEEPEST = 30
_MOST_PROPERTIES = 1000  # of microdata, on one page
_LONGEST_VALUE = 500  # `articleBody` would repeat the page
_OPENING = re.compile(r"(?:/[/*]\s*)?(?:<!\[CDATA\[|<!--)(?:\s*\*/)?")
_CLOSING = re.compile(r"(?:/[/*] ?)?(?:\]\]>|-->)(?: ?\*/)?$")
_URL_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    "object": "data",
}
_VALUE_ATTRIBUTES = {"time": "datetime", "data": "value", "meter": "value"}


@extractor("structured_data", "markup", when=in_audits)
def structured_data(page: Page) -> Fields:
    items: list[Item] = []
    seen: dict[str, str] = {}
    for node in page.tree.tags("script"):
        if (node.attrs.get("type") or "").strip().lower().startswith("application/ld+json"):
            try:
                items.extend(_json_ld(node.text()))
            except ValueError as error:
                seen.setdefault("invalid-structured-data", str(error))
    items += _Microdata(page).items()
    return {"structured_data": items, "markup": noted(page, seen)}


def _json_ld(text: str) -> Iterator[Item]:
    """Raises ValueError, after giving the items that can be read."""
    # Search engines forgive line breaks inside strings, and the wrappers that XHTML needed.
    text = collapse(text)
    if opening := _OPENING.match(text):
        text = _CLOSING.sub("", text[opening.end() :])
    if not text:
        return
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        column = re.search(r"column (\d+)", str(error))
        at = len(text.encode()[: int(column[1])].decode(errors="ignore")) if column else 0
        raise ValueError(f"Not valid JSON near: {text[max(0, at - 40) : at + 20]}") from None
    if _is_too_deep(value):
        raise ValueError(f"Nested over {_DEEPEST} levels deep")
    fault = None
    for top in _objects(value):
        for item in _objects(top.get("@graph", top)):
            if item.get("@type"):
                yield item
                if "@context" not in top and "@context" not in item:
                    fault = f'The {str(item["@type"])[:40]} item has no "@context"'
            elif item.keys() - {"@context"} and "@id" not in item:  # an @id adds to another item
                fault = 'An item has no "@type"'
    if fault:
        raise ValueError(fault)


def _objects(value: Any) -> list[Item]:
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is dict]


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_DEEPEST):
        level = [
            child
            for each in level
            if type(each) in (dict, list)
            for child in (each.values() if type(each) is dict else each)
        ]
        if not level:
            return False
    return True


class _Microdata:
    def __init__(self, page: Page) -> None:
        self._page, self._left = page, _MOST_PROPERTIES

    def items(self) -> list[Item]:
        scopes = self._page.tree.css("[itemscope]")
        typed = (node for node in scopes if node.attrs.get("itemtype"))
        return [self._item(node, 1) for node in typed if not _is_property(node)]

    def _item(self, scope: Node, depth: int) -> Item:
        values: dict[str, list[Any]] = {}
        waiting = list(scope.iter())[::-1]
        while waiting and self._left > 0:
            node = waiting.pop()
            if node.tag == "-comment":
                continue
            attributes = node.attributes
            if names := attributes.get("itemprop"):
                value = self._value(node, attributes, depth)
                # An item under two names would double the JSON at every level.
                for name in names.split()[: 1 if isinstance(value, dict) else 3]:
                    values.setdefault(name, []).append(value)
                    self._left -= 1
            if "itemscope" not in attributes:
                waiting += list(node.iter())[::-1]
        properties = {name: each if len(each) > 1 else each[0] for name, each in values.items()}
        properties.pop("@type", None)
        return {"@type": collapse(scope.attrs.get("itemtype") or "") or None, **properties}

    def _value(self, node: Node, attributes: dict[str, str | None], depth: int) -> Any:
        if "itemscope" in attributes:
            return self._item(node, depth + 2) if depth < _DEEPEST else None
        if "content" not in attributes and node.tag in _URL_ATTRIBUTES:
            written = attributes.get(_URL_ATTRIBUTES[node.tag])
            return written and self._page.resolve(written[: 4 * _LONGEST_VALUE])
        given = attributes.get("content") or attributes.get(_VALUE_ATTRIBUTES.get(node.tag, ""))
        return collapse(given or _start_of_text(node))[:_LONGEST_VALUE]


def _is_property(scope: Node) -> bool:
    ancestor = scope.parent if "itemprop" in scope.attrs else None
    while ancestor is not None and ancestor.tag != "html":
        if "itemscope" in ancestor.attrs:
            return True
        ancestor = ancestor.parent
    return ancestor is not None and bool(ancestor.attrs.get("itemtype"))


def _start_of_text(node: Node) -> str:
    text = ""
    for part, _ in zip(node.traverse(include_text=True), range(_LONGEST_VALUE)):
        if part.tag == "-text" and part.parent.tag not in ("script", "style"):
            text = f"{text}{part.text(deep=False)[: 4 * _LONGEST_VALUE]}"
            if len(text) > 4 * _LONGEST_VALUE:
                break
    return text
