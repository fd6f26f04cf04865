"""Where each failure is to be put right. Lines are looked for only now, and only for failures."""
import os
import re
from functools import lru_cache
from html import unescape
from itertools import islice
from typing import Callable, Iterable, Iterator, NamedTuple
from urllib.parse import unquote

from ...inputs.plaintext import find_urls
from ...web.encodings.charset import decode_page
from ...web.urls import resolve
from ..findings import Finding

FileOf = Callable[[str], str | None]  # the file that holds a page or a stylesheet, by its URL

_WRITTEN = re.compile(
    r"""(?==\s*"([^"]*)"|=\s*'([^']*)'|=\s*([^\s"'>]+)"""  # attributes
    r"""|\(\s*["'<]([^"'>]*)|\(\s*((?:[^\s()]|\\?\([^\s()]*\))+)|@import\s*["']([^"']*)"""
    r"""|\]:\s*<?([^\s>]+))"""  # and a Markdown link's definition
)
_CANDIDATE = re.compile(r"(?:^|,\s*|;\s*url=)([^\s,]+)", re.I)  # in a srcset or a refresh
_BASE = re.compile(r"""<base\s[^>]*?href\s*=\s*["']?([^\s"'>]*)""", re.I)
_ESCAPED = re.compile(r"\\(\W)")


class Place(NamedTuple):
    page: str | None  # a URL
    text: str = ""  # of the link
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}" if self.line else self.file
        return self.page or ""


class Failure(NamedTuple):
    code: str
    url: str
    detail: str
    places: list[Place]


def failures_in(findings: Iterable[Finding], file_of: FileOf, listing: str | None) -> list[Failure]:
    """`listing` is the text file that named the URLs, if that is where they came from."""
    failures = []
    lines_in_listing = lru_cache(maxsize=1)(_lines_by_url)
    for finding in findings:
        for case in finding.cases:
            places: dict[object, Place] = {}
            searched = set()
            for page, text in case.sources or ():
                if (file := file_of(page)) is None:
                    places[page, text] = Place(page, text)
                    continue
                if page in searched:  # one search finds all its links, whatever their texts
                    continue
                searched.add(page)
                # A folder's index has two URLs, and is still one file.
                for line in _lines_naming(case.url, file, page) or [None]:
                    places.setdefault((file, line), Place(page, text, _shown(file), line))
            if not places and listing:
                for line in lines_in_listing(listing).get(case.url) or [None]:
                    places[line] = Place(None, "", _shown(listing), line)
            elif not places and (file := file_of(case.url)):
                places[file] = Place(case.url, "", _shown(file))
            failures.append(
                Failure(finding.kind.code, case.url, case.detail, list(places.values()))
            )
    return failures


def _lines_naming(url: str, file: str, page: str) -> list[int | None]:
    text = _text_of(file)
    address, mark, fragment = url.partition("#")
    found = _BASE.search(text, 0, 65536)
    base = (found and resolve(found[1], page)) or page

    def names_it(line: str) -> bool:
        return any(
            (resolve(written, base) or written) == address
            and (not mark or written.partition("#")[2] in (fragment, unquote(fragment)))
            for written in _references_in(line)
        )

    # However a link is written, it nearly always holds its fragment or its last segment.
    hint = fragment or address.partition("?")[0].rstrip("/").rpartition("/")[2]
    for lines in (
        _lines_holding(text, hint),
        _lines_holding(text, unquote(hint)),
        _lines_holding(text, ""),
    ):
        if numbers := [number for number, line in lines if names_it(line)]:
            return list(numbers)
    # As in an attribute that spans lines.
    return [number for number, _ in islice(_lines_holding(text, hint), 1)] if hint else []


def _lines_holding(text: str, part: str) -> Iterator[tuple[int, str]]:
    number, position = 1, 0
    while position < len(text) and (found := text.find(part, position)) >= 0:
        start = max(position, text.rfind("\n", position, found) + 1)
        number += text.count("\n", position, start)
        position = text.find("\n", found) + 1 or len(text)
        yield number, text[start:position]
        number += 1


def _references_in(line: str) -> Iterator[str]:
    for found in _WRITTEN.finditer(line):
        written = unescape(found[found.lastindex or 0]).strip()
        yield _ESCAPED.sub(r"\1", written)
        if " " in written or "," in written or ";" in written:
            yield from _CANDIDATE.findall(written)
    yield from find_urls([line])


def _lines_by_url(file: str) -> dict[str, list[int | None]]:
    lines: dict[str, list[int | None]] = {}
    for number, line in enumerate(_text_of(file).split("\n"), 1):
        for url in dict.fromkeys(find_urls([line])):
            lines.setdefault(url, []).append(number)
    return lines


@lru_cache(maxsize=8)
def _text_of(file: str) -> str:
    with open(file, "rb") as opened:
        text = decode_page(opened.read(), None, None)[0]
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _shown(file: str) -> str:
    relative = os.path.relpath(file)
    return file if relative.startswith("..") else relative
