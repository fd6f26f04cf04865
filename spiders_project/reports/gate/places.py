"""Where each failure is to be put right. Lines are looked for only now, and only for failures."""
import os
import re
from bisect import bisect
from collections import defaultdict
from functools import cache
from html import unescape
from itertools import accumulate, islice
from typing import Callable, Iterator, NamedTuple, Sequence
from urllib.parse import unquote

from ...inputs.plaintext import find_urls
from ...web.encodings.charset import decode_page
from ...web.urls import resolve
from ..findings import Finding

FileOf = Callable[[str], str | None]  # the file that holds a page or a stylesheet, by its URL
_Lines = list[int | None]

_WRITTEN = re.compile(
    r"""(?==\s*"([^"]*)"|=\s*'([^']*)'|=\s*([^\s"'>]+)"""  # attributes
    r"""|\(\s*["'<]([^"'>]*)|\(\s*((?:[^\s()]|\\?\([^\s()]*\))+)|@import\s*["']([^"']*)"""
    r"""|\]:\s*<?([^\s>]+))"""  # and a Markdown link's definition
)
_CANDIDATE = re.compile(r"(?:^|,\s*|;\s*url=)([^\s,]+)", re.I)  # in a srcset or a refresh
_BASE = re.compile(r"""<base\s[^>]*?href\s*=\s*["']?([^\s"'>]*)""", re.I)
_PART_END = re.compile(r"\n|</")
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


def failures_in(findings: Sequence[Finding], file_of: FileOf, listing: str | None) -> list[Failure]:
    """`listing` is the text file that named the URLs, if that is where they came from."""
    failures = []
    file_of, shown = cache(file_of), cache(_shown)
    lines_in_listing = cache(_lines_by_url)
    lines = _lines_in_pages(findings, file_of)
    for finding in findings:
        for case in finding.cases:
            places: dict[object, Place] = {}
            for page, text in case.sources or ():
                if (file := file_of(page)) is None:
                    places[page, text] = Place(page, text)
                    continue
                # A folder's index has two URLs, and is still one file.
                for line in lines[page][case.url] or [None]:
                    places.setdefault((file, line), Place(page, text, shown(file), line))
            if not places and listing:
                for line in lines_in_listing(listing).get(case.url) or [None]:
                    places[line] = Place(None, "", shown(listing), line)
            elif not places and (file := file_of(case.url)):
                places[file] = Place(case.url, "", shown(file))
            failures.append(
                Failure(finding.kind.code, case.url, case.detail, list(places.values()))
            )
    return failures


def _lines_in_pages(findings: Sequence[Finding], file_of: FileOf) -> dict[str, dict[str, _Lines]]:
    """By page, and then by the URL that failed. Each file is read once."""
    lines: defaultdict[str, dict[str, _Lines]] = defaultdict(dict)
    for case in (case for finding in findings for case in finding.cases):
        for page, _ in case.sources or ():
            lines[page][case.url] = []
    for page, by_url in lines.items():
        if file := file_of(page):
            text = _text_of(file)
            found = _BASE.search(text, 0, 65536)
            base = (found and resolve(found[1], page)) or page
            line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
            for url in by_url:
                numbers = (bisect(line_starts, at) for at in _offsets_naming(url, text, base))
                by_url[url] = list(dict.fromkeys(numbers))
    return lines


def _offsets_naming(url: str, text: str, base: str) -> list[int]:
    address, mark, fragment = url.partition("#")

    def names_it(part: str) -> bool:
        return any(
            (not mark or written.partition("#")[2] in (fragment, unquote(fragment)))
            and (resolve(written, base) or written) == address
            for written in _references_in(part)
        )

    # However a link is written, it nearly always holds its fragment or its last segment.
    hint = mark + fragment or address.partition("?")[0].rstrip("/").rpartition("/")[2]
    for spellings in {hint, unquote(hint)}, {""}:
        parts = (part for each in spellings for part in _parts_holding(text, each))
        if offsets := sorted(at for at, part in parts if names_it(part)):
            return offsets
    # As in an attribute that spans lines.
    return [at for at, _ in islice(_parts_holding(text, hint), 1)] if hint else []


def _parts_holding(text: str, hint: str) -> Iterator[tuple[int, str]]:
    """Each with where it starts. It is a line, or less, since a minified page is one line."""
    done = 0
    while done < len(text) and (at := text.find(hint, done)) >= 0:
        start = max(done, text.rfind("</", done, at) - len("]: "))  # as in Markdown's `]: </a>`
        start = max(start, text.rfind("\n", start, at) + 1)
        end = _PART_END.search(text, at)
        done = end.end() if end else len(text)
        yield start, text[start:done]


def _references_in(line: str) -> Iterator[str]:
    for found in _WRITTEN.finditer(line):
        written = unescape(found[found.lastindex or 0]).strip()
        yield _ESCAPED.sub(r"\1", written)
        if " " in written or "," in written or ";" in written:
            yield from _CANDIDATE.findall(written)
    yield from find_urls([line])


def _lines_by_url(file: str) -> dict[str, _Lines]:
    lines: dict[str, _Lines] = {}
    for number, line in enumerate(_text_of(file).split("\n"), 1):
        for url in dict.fromkeys(find_urls([line])):
            lines.setdefault(url, []).append(number)
    return lines


def _text_of(file: str) -> str:
    with open(file, "rb") as opened:
        text = decode_page(opened.read(), None, None)[0]
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _shown(file: str) -> str:
    relative = os.path.relpath(file)
    return file if relative.startswith("..") else relative
