"""The URLs that a stylesheet names, read as CSS Syntax says."""
import re
from typing import Any, Iterator

from .encodings.charset import choose
from .encodings.declarations import encoding_in_content_type
from .encodings.webcodecs import Decoder, encoding_named

_SIGNS_OF_A_URL = ("url(", "@import", "image-set(", "\\")
_MAY_HAVE_SIGN = re.compile(r"[(@\\]").search
_DATA_URL = re.compile(r"""url\((?:"data:[^"\\\n]*"|'data:[^'\\\n]*'|data:[^)"'\\*]*)\)""")
_CHARSET_RULE = re.compile(rb'@charset "([^"]{1,40})";')
_TAKE_STRINGS = ("url", "src", "image-set", "-webkit-image-set")
_LOAD_NOTHING = ("namespace", "supports", "document", "-moz-document")  # in their preludes
# Tokenising takes a second a megabyte, so only the statements that may name a URL get it.
_STATEMENT = re.compile(
    r"""(?:[^;{}"'/\\(]+|/\*.*?(?:\*/|\Z)|\\.?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
    r"""|(?<=[uU][rR][lL])\((?!\s*["'])(?:[^)\\]|\\.)*|[/(])+""",
    re.S,
)


def decode_stylesheet(body: bytes, content_type: str | None) -> str:
    rule = _CHARSET_RULE.match(body)
    in_rule = encoding_named(rule[1].decode("latin-1")) if rule else None
    encoding = choose(body, encoding_in_content_type(content_type), in_rule, None).encoding
    return Decoder(encoding).decode(body, final=True).removeprefix("\ufeff")


def urls_in_css(css: str) -> list[str]:
    """As written, in order. A lone fragment or a `data:` URL names no file, and is left out."""
    if not _may_name_urls(css):
        return []
    suspects = filter(_MAY_HAVE_SIGN, _STATEMENT.findall(css.replace("\r\n", "\n")))
    statements = (_DATA_URL.sub("url()", each) for each in filter(_may_name_urls, suspects))
    urls = (url for each in statements for url in _urls_in_statement(each))
    return [url for url in urls if url.strip() and not url.startswith(("#", "data:"))]


def _may_name_urls(css: str) -> bool:
    return any(map(css.lower().__contains__, _SIGNS_OF_A_URL))


def _urls_in_statement(statement: str) -> Iterator[str]:
    from tinycss2 import parse_component_value_list  # most pages have no use for it

    tokens = parse_component_value_list(statement, skip_comments=True)
    first = next((each for each in tokens if each.type != "whitespace"), None)
    rule = first.lower_value if first is not None and first.type == "at-keyword" else None
    if rule not in _LOAD_NOTHING:
        yield from _urls_among(tokens, takes_strings=rule == "import")


def _urls_among(tokens: list[Any], takes_strings: bool) -> Iterator[str]:
    pending = [(token, takes_strings) for token in reversed(tokens)]
    while pending:
        token, is_url_if_string = pending.pop()
        if token.type == "url" or (token.type == "string" and is_url_if_string):
            yield token.value
        elif token.type == "function" and token.lower_name != "supports":
            inside = token.lower_name in _TAKE_STRINGS
            pending += [(each, inside) for each in reversed(token.arguments)]
