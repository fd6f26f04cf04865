"""Users' own columns, selected by parsel."""
import re
from typing import Any

from ...web.http.media import header_text
from ..extraction import Fields, Page, extractor

_STRING_OR_OPERATOR = re.compile(r"""("[^"]*"|'[^']*')|\s(?:and|or)\s""")
_STRING_OR_BRACKET = re.compile(r""""[^"]*"|'[^']*'|[\[\]]""")


def column_rule(written: str) -> str:
    """As `header:`, `xpath:` or `xpath-all:`. Raises ValueError if it would fail on a page."""
    kind, _, selector = written.partition(":")
    language, dash, every = kind.strip().lower().partition("-")
    if language == "header" and not dash and selector.strip():
        return f"header:{selector.strip().lower()}"
    if language not in ("css", "xpath") or dash + every not in ("", "-all"):
        raise ValueError("must begin with css:, xpath:, css-all:, xpath-all: or header:")
    # parsel and lxml are slow to import, and most crawls have no columns.
    from cssselect import SelectorError
    from lxml import etree
    from parsel import Selector, css2xpath

    try:
        xpath: str = css2xpath(selector) if language == "css" else selector
        etree.XPath(xpath)
        for expression in (xpath, *_predicates(xpath)):
            Selector(text="<p>").xpath(expression)
    except (SelectorError, etree.XPathError, ValueError, re.error) as error:
        raise ValueError(f"is not a valid selector ({error})") from None
    return f"xpath{dash}{every}:{xpath}"


@extractor("extra", when=lambda options: bool(options.columns))
def columns(page: Page) -> Fields:
    from parsel import Selector

    values: dict[str, Any] = {}
    markup = None
    for name, rule in page.options.columns:
        kind, _, selector = rule.partition(":")
        if kind == "header":
            lines = page.headers.get(selector)
            values[name] = header_text(", ".join(lines)) if lines else None
        else:
            if markup is None:
                markup = Selector(text=page.source or "<html>")
            matches = _matches(markup, selector)
            values[name] = matches.getall() if kind == "xpath-all" else matches.get()
    return {"extra": values}


def _matches(markup: Any, xpath: str) -> Any:
    try:
        return markup.xpath(xpath)
    except (ValueError, re.error):  # such as a type error that only this page brings out
        return markup.selectorlist_cls()


def _predicates(xpath: str) -> list[str]:
    """Each as an expression of its own: in place, it would run only where something matched."""
    found, opened = [], []
    for token in _STRING_OR_BRACKET.finditer(xpath):
        if token[0] == "[":
            opened.append(token.end())
        elif token[0] == "]":
            inner = xpath[opened.pop() : token.start()]
            # Either side of `and` and `or` can be passed over, but never that of `=`.
            found.append(f"self::*[{_STRING_OR_OPERATOR.sub(lambda m: m[1] or ' = ', inner)}]")
    return found
