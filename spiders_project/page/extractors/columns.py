"""Users' own columns, selected by parsel."""
import re
from typing import Any

Columns = tuple[tuple[str, str], ...]  # (name, XPath)

_STRING_OR_OPERATOR = re.compile(r"""("[^"]*"|'[^']*')|\s(?:and|or)\s""")
_STRING_OR_BRACKET = re.compile(r""""[^"]*"|'[^']*'|[\[\]]""")


def xpath_of(written: str) -> str:
    """Reads `css:…` or `xpath:…`. Raises ValueError for a selector that would fail on a page."""
    # parsel and lxml are slow to import, and most crawls have no columns.
    from cssselect import SelectorError
    from lxml import etree
    from parsel import Selector, css2xpath

    language, _, selector = written.partition(":")
    if language.strip().lower() not in ("css", "xpath"):
        raise ValueError("must begin with css: or xpath:")
    try:
        xpath: str = css2xpath(selector) if language.strip().lower() == "css" else selector
        etree.XPath(xpath)
        for expression in (xpath, *_predicates(xpath)):
            Selector(text="<p>").xpath(expression)
    except (SelectorError, etree.XPathError, ValueError, re.error) as error:
        raise ValueError(f"is not a valid selector ({error})") from None
    return xpath


def column_values(text: str, columns: Columns) -> dict[str, str | None]:
    from parsel import Selector

    page = Selector(text=text or "<html>")
    return {name: _first_match(page, xpath) for name, xpath in columns}


def _first_match(page: Any, xpath: str) -> str | None:
    try:
        value: str | None = page.xpath(xpath).get()
    except (ValueError, re.error):  # such as a type error that only this page brings out
        return None
    return value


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
