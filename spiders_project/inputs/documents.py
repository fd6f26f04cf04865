"""The URLs in JSON, HTML, Markdown and XML, each decoded by a parser of its own."""
import json
import re
from typing import Any, Iterable, Iterator

from ..items import FaultError
from ..web.encodings.charset import decode_page
from ..web.sitemap import read_sitemap
from ..web.urls import has_other_scheme, origin_of, resolve, scheme_of
from .listed_url import with_fragment
from .plaintext import find_urls
from .source import Source
from .values import addresses_in, names_addresses, urls_in

# These are parsed whole, which takes many times their size in memory.
LARGEST_DOCUMENT, LARGEST_MARKDOWN = 64 * 1024**2, 8 * 1024**2

_NOT_SPACE = re.compile(r"\S|\Z")
_JSON = json.JSONDecoder(strict=False, object_pairs_hook=tuple, parse_int=float)
_SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_LINK_ATTRIBUTES = frozenset("href src action formaction poster cite data feedurl".split())
# Names of vocabularies, and the icons that a browser saves with its bookmarks.
_NO_LINKS = re.compile(r"xmlns|.*schemalocation$|(?:itemtype|vocab|prefix|icon|icon_uri)$", re.I)
_SRCSET_URL = re.compile(r"([^\s,]\S*)(?:(?<=,)|[^,]*)")


class Unparsable(Exception):
    """The message completes a sentence that starts with the file's name."""


def json_urls(source: Source, key: str | None = None) -> Iterator[str]:
    """Of one document, of several in a row, or of one a line. With `key`, of its values only."""
    filled = [line for line in source.first_lines if line.strip()]
    if len(filled) > 1 and _parsed(filled[0]) is not None:
        for number, line in enumerate(source.whole_lines(), 1):
            yield from _urls_in_json(_documents(line, number), key)
    else:
        _check_size(source, LARGEST_DOCUMENT)
        yield from _urls_in_json(_documents("".join(source.whole_lines()), 1), key)


def html_urls(source: Source) -> Iterator[str]:
    return _urls_in_html(_declared_text(source))


def markdown_urls(source: Source) -> Iterator[str]:
    from markdown_it import MarkdownIt

    _check_size(source, LARGEST_MARKDOWN)
    # Emphasis would cut a bare URL such as /__init__.py in pieces.
    parser: Any = MarkdownIt("commonmark", {"maxNesting": 100}).disable("emphasis")
    parser.disable("inline")  # each paragraph is parsed in its turn, to save memory
    parser.normalizeLink = str  # a link is to be escaped as a browser would do it
    found: dict[str, Any] = {}
    for block in parser.parse("".join(source.whole_lines()), found):
        if block.type == "inline":
            yield from _urls_in_inline(parser.inline.parse(block.content, parser, found, []))
        elif block.type == "html_block":
            yield from _urls_in_html(block.content)
        else:
            yield from find_urls(block.content.splitlines(), hosts=False)
    for definition in found.get("references", {}).values():
        yield from _link(definition["href"])


def xml_urls(source: Source) -> Iterator[str]:
    from lxml import etree

    text = _declared_text(source).strip()
    if _SITEMAP.search(text, 0, 4096):
        sitemap = read_sitemap("", text.encode(), LARGEST_DOCUMENT)
        yield from (*sitemap.pages, *sitemap.sitemaps) if sitemap else ()
        return
    try:
        parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unparsable(f"is not valid XML ({error.msg})") from None
    for element in root.iter(etree.Element):
        for name, value in element.items():
            if not _NO_LINKS.match(name):
                yield from urls_in(value, names_addresses(name), hosts=False)
        is_address = names_addresses(element.tag.rpartition("}")[2])
        yield from urls_in(element.text or "", is_address, hosts=False)
        yield from urls_in(element.tail or "", hosts=False)


def _check_size(source: Source, most: int) -> None:
    if source.size > most:
        raise Unparsable(f"is over {most // 1024**2} MB, the limit for its format")


def _declared_text(source: Source) -> str:
    _check_size(source, LARGEST_DOCUMENT)
    return decode_page(source.rewound().read(), None, source.encoding)[0]


def _documents(text: str, first_line: int) -> Iterator[Any]:
    position = 0
    try:
        while (position := _NOT_SPACE.search(text, position).start()) < len(text):  # type: ignore
            document, position = _JSON.raw_decode(text, position)
            yield document
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        raise Unparsable(f"is not valid JSON at line {line} ({error.msg})") from None
    except RecursionError:
        raise Unparsable("is JSON that is nested too deeply") from None


def _parsed(text: str) -> list[Any] | None:
    try:
        return list(_documents(text, 1))
    except Unparsable:
        return None


def _urls_in_json(documents: Iterable[Any], key: str | None = None) -> Iterator[str]:
    """An object comes as a tuple of pairs, so that a repeated key loses nothing."""
    for document in documents:
        waiting = [("", document)]
        while waiting:
            name, value = waiting.pop()
            if isinstance(value, tuple):
                for pair in reversed(value):
                    waiting += [pair, ("", pair[0])] if "://" in pair[0] else [pair]
            elif isinstance(value, list):
                waiting += [(name, each) for each in reversed(value)]
            elif isinstance(value, str):
                value = value.encode(errors="replace").decode()  # an escape may be half a character
                if not key:
                    is_address = names_addresses(name)
                    yield from urls_in(value, is_address, hosts=is_address or not name)
                elif name.casefold() == key.casefold():
                    yield from addresses_in(value)


def _link(written: str, base: str = "") -> list[str]:
    """A relative link has no URL, unless the document gives a base."""
    written = written.strip()
    if has_other_scheme(written) or not (base or scheme_of(written) or written.startswith("//")):
        return []
    return [with_fragment(resolve(written, base or "file:///"), written) or written]


def _urls_in_embedded(text: str) -> Iterable[str]:
    """An attribute or a script, which may be JSON."""
    documents = _parsed(text) if text.lstrip().startswith(("{", "[")) else None
    if documents:
        return _urls_in_json([(("value", documents),)])
    return urls_in(text, hosts=False)


def _urls_in_html(text: str) -> Iterator[str]:
    from ..page.tree import parse

    try:
        tree = parse(text)
    except FaultError as error:
        raise Unparsable(f"cannot be parsed ({error.fault.detail.rstrip('.')})") from None
    bases = (resolve(node.attributes.get("href") or "") for node in tree.tags("base"))
    base = next((url for url in bases if url and origin_of(url)), "")
    for node in tree.root.traverse(include_text=True):
        if node.tag == "-text":
            parent = node.parent
            # A link's text is often its URL, shortened.
            if not (parent.tag == "a" and _link(parent.attributes.get("href") or "", base)):
                content = node.text(deep=False)
                is_script = parent.tag == "script"
                prose = find_urls(content.splitlines(), hosts=False)
                yield from _urls_in_embedded(content) if is_script else prose
        elif node.tag and node.tag[0].isalpha() and node.tag != "base":
            for name, value in node.attributes.items():
                yield from _urls_in_attribute(name, value or "", base)


def _urls_in_attribute(name: str, value: str, base: str) -> Iterable[str]:
    if name in _LINK_ATTRIBUTES:
        return _link(value, base)
    if name.endswith("srcset"):
        return [
            url
            for written in _SRCSET_URL.findall(value)
            for url in _link(written.rstrip(","), base)
        ]
    return () if _NO_LINKS.match(name) else _urls_in_embedded(value)


def _urls_in_inline(tokens: list[Any]) -> Iterator[str]:
    is_link_text = False
    lines = [""]
    for token in tokens:
        if token.type in ("link_open", "image"):
            urls = _link(token.attrs.get("href") or token.attrs.get("src") or "")
            yield from find_urls(lines, hosts=False)
            yield from urls
            lines = ["…"]  # what follows is no line of its own
            is_link_text |= token.type == "link_open" and bool(urls)
        elif token.type == "link_close":
            is_link_text = False
        elif token.type == "html_inline":
            yield from find_urls(lines, hosts=False)
            yield from _urls_in_html(token.content)
            lines = ["…"]
        elif token.type in ("softbreak", "hardbreak"):
            lines.append("")
        elif not is_link_text:
            lines[-1] += f"`{token.content}`" if token.type == "code_inline" else token.content
    yield from find_urls(lines)
