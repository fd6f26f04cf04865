"""Whether search engines may list a page, and the `Link` header in which it can tell them."""
import re
from typing import Iterable, Iterator
from urllib.parse import unquote

from .robots import has_directive
from .urls import origin_of

_FOR_GOOGLEBOT = re.compile(r"(?:^|,)\s*googlebot\s*:", re.I)
_LINK = re.compile(r'<([^<>]*)>((?:[^",<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))')


def indexability_of(url: str, canonical: str | None, robots: str | None) -> str:
    if robots and any(has_directive(each, "noindex") for each in _FOR_GOOGLEBOT.split(robots)):
        return "noindex"
    if canonical and not is_same_url(canonical, url) and origin_of(canonical):
        return "canonicalised"
    return "indexable"


def is_same_url(one: str, other: str) -> bool:
    """WordPress writes escapes in lower case, and browsers in upper case."""
    return one == other or unquote(one, "latin-1") == unquote(other, "latin-1")


def header_links(values: Iterable[str]) -> Iterator[dict[str, str | None]]:
    """Each link of a `Link` header, as the attributes of a `<link>` that said the same."""
    for value in values:
        for href, parameters in _LINK.findall(value):
            found = reversed(_PARAMETER.findall(parameters))  # the first of a name counts
            yield {**{name.lower(): quoted or bare for name, quoted, bare in found}, "href": href}
