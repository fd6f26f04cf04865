"""Finds the URLs in any text: lists, tables, Markdown, mail and prose in any script."""
import csv
import re
from typing import Iterable, Iterator

from .suffixes import is_top_level_domain
from .urls import typed_url

_LONGEST = 100_000
_ASCII = r"!#-;=?-\[\]-_a-~"  # printable, less what people put around URLs: " < > \ `
_WIDE = r"\w\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e\u30fb"  # letters with their marks
_START = re.compile(
    r"(?P<scheme>(?i:https?))://(?:[\w.~%!$&*+=:-]{1,200}@(?=[\w\[]))?"
    r"|(?<![#$%&+\-./0-9=@-Z\\_a-z])(?=(?i:www)\.[a-zA-Z0-9-]+\.[a-zA-Z])"
)
_HOST_RUN = re.compile(r"\[[0-9A-Fa-f:.]+\]|[\w\u2600-\u27bf-]{1,63}(?:\.[\w-]{1,63}){0,30}")
_PROSE_AFTER_HOST = re.compile(r"\.[A-Za-z0-9-]+(?=[^\x00-\u024f])")
_LONE_HOST = re.compile(r"[A-Za-z0-9_-]+")
_PORT = re.compile(r"(?::[0-9]{1,5})?")
# Hiragana and Hangul straight after ASCII are a sentence's particles, not a page's name.
_LISTED = re.compile(
    rf"(?i:https?)://[^/?#\s]+/(?:[{_ASCII}]*(?:[/=]|(?![\u3040-\u309f\uac00-\ud7a3])))"
    rf"[{_WIDE}]"
)
_URL_CHARACTERS = re.compile(rf"[{_ASCII}{_WIDE}]+")
_ASCII_RUN = re.compile(rf"[{_ASCII}]*")
_ACCENTED_RUN = re.compile(r"[\xc0-\xd6\xd8-\xf6\xf8-\u024f\u1e00-\u1eff]+|\u2013(?=[A-Za-z0-9])")
_WIDE_RUN = re.compile(rf"(?:(?![\x00-\x7f])[{_WIDE}])+")
_BRACKET = re.compile(r"[()\[\]{}]")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_NEXT_URL = re.compile(r"[,;|]https?://", re.I)
_TRAILING = ".,:;!?'*|"
_HOST_LINE = re.compile(
    r"(?:(?:[^\W_][\w-]{0,62}\.)+(?P<suffix>[^\W\d_]{2,24}|xn--[a-z0-9-]+)"
    r"|localhost|[0-9]{1,3}(?:\.[0-9]{1,3}){3})(?P<rest>(?::[0-9]+)?(?:[/?#]\S*)?)",
    re.I,
)
# Real top-level domains that, on a line of their own, more often end the name of a file.
_FILE_ENDINGS = frozenset("py sh md so zip mov java".split())


def find_urls(lines: Iterable[str]) -> Iterator[str]:
    """Every URL in order, repeats included. One that a browser would refuse is left as written."""
    for line in lines:
        if "." not in line and ":" not in line and "localhost" not in line:
            continue
        bare = line.strip()
        if len(bare) < 2000 and (_is_host_line(bare) or _is_listed_name(bare)):
            yield typed_url(bare) or bare
        elif "://" in line or "ww." in line or "WW." in line:
            found = [typed_url(written) or written for written in _urls_in_prose(line)]
            if not found and bare.lower().startswith(("http://", "https://")) and " " not in bare:
                found = [typed_url(bare) or bare]  # a list's entry is never dropped in silence
            yield from found


def cells(lines: Iterable[str], separator: str) -> Iterator[str]:
    """A table's cells, to be searched each as a line of its own."""
    for line in lines:
        # A line at a time: a stray quote must not swallow the rows after it.
        fits = len(line) < csv.field_size_limit()
        line = line.replace("\0", " ")
        yield from next(csv.reader([line], delimiter=separator), ()) if fits else [line]


def table_separator(lines: list[str], named_csv: bool) -> str | None:
    """The separator, if these first lines of a file are a table."""
    rows = [line for line in lines if line.strip()]
    with_urls = [row for row in rows if "://" in row] or rows
    tabbed = sum("\t" in row.strip() for row in with_urls)
    if 2 * tabbed > len(with_urls):
        return "\t"
    for separator in ",;|":
        counts = [len(list(cells([row], separator))) for row in with_urls]
        if not counts or 2 * sum(count > 1 for count in counts) <= len(counts):
            continue
        heading = any(
            "://" not in row and len(list(cells([row], separator))) == counts[0] for row in rows
        )
        spaced = any(separator + " " in row for row in rows)
        if named_csv or (len(set(counts)) == 1 and heading and not spaced):
            return separator
    if tabbed:
        return "\t"
    return "," if named_csv and any(row.startswith('"') for row in rows) else None


def _is_host_line(line: str) -> bool:
    found = _HOST_LINE.fullmatch(line)
    if not found or not found["suffix"]:
        return found is not None
    suffix = found["suffix"].lower()
    if suffix in _FILE_ENDINGS and not found["rest"] and not line.lower().startswith("www."):
        return False
    return is_top_level_domain(suffix)


def _is_listed_name(line: str) -> bool:
    """A line that is one URL with a name such as `/wiki/Python入門`, which prose would cut."""
    if line.isascii() or line.count("://") > 1 or not _URL_CHARACTERS.fullmatch(line):
        return False
    first_wide = next(index for index, character in enumerate(line) if not character.isascii())
    return bool(_LISTED.fullmatch(line, 0, first_wide + 1)) and _trimmed(line) == line


def _urls_in_prose(line: str) -> Iterator[str]:
    position = 0
    while start := _START.search(line, position):
        host = _host_at(line, start.end())
        host_end = start.end() + len(host)
        end = _PORT.match(line, host_end).end()  # type: ignore[union-attr]
        if host and line.startswith(("/", "?", "#"), end):
            end += len(_trimmed(_path_at(line, end)))
        is_mail = not start["scheme"] and line.startswith("@", end)
        if host and not is_mail and (end > host_end or _is_likely_host(host)):
            yield line[start.start() : end]
        position = max(end, start.start() + 1)


def _host_at(line: str, start: int) -> str:
    run = _HOST_RUN.match(line, start)
    host = run[0] if run else ""
    if not host.isascii():
        if prose := _PROSE_AFTER_HOST.search(host):
            host = host[: prose.end()]
        elif "." not in host:
            host = lone[0] if (lone := _LONE_HOST.match(host)) else ""
        else:
            name, _, last = host.rpartition(".")
            host = host if last.isascii() or is_top_level_domain(last) else name
    return host.rstrip("-_")


def _is_likely_host(host: str) -> bool:
    """With no port or path after it, a host has to look like one."""
    labels = host.split(".")
    if len(labels) == 1:
        return host.lower() == "localhost" or host.startswith("[")
    well_formed = all(label.strip("-_") == label for label in labels)
    return well_formed and (len(labels[-1]) > 1 or labels[-1].isdigit())


def _path_at(line: str, start: int) -> str:
    """Non-ASCII text ends a URL unless it follows `/` or `=`, or continues such text."""
    end, wide = start, False
    limit = min(len(line), start + _LONGEST)
    while True:
        run = _ASCII_RUN.match(line, end, limit)[0]  # type: ignore[index]
        if cut := _NEXT_URL.search(run):
            return line[start : end + cut.start()]
        end += len(run)
        wide = line[end - 1] in "/=" or (wide and line[end - 1] in "_-+(:,#")
        more = _WIDE_RUN.match(line, end, limit) if wide else None
        more = more or _ACCENTED_RUN.match(line, end, limit)
        if not more:
            return line[start:end]
        end = more.end()


def _trimmed(path: str) -> str:
    """Cuts at the first bracket without a partner, and drops the sentence's punctuation."""
    opened: list[re.Match[str]] = []
    end = len(path)
    for bracket in _BRACKET.finditer(path):
        if bracket[0] not in _OPENER_OF:
            opened.append(bracket)
        elif opened and opened[-1][0] == _OPENER_OF[bracket[0]]:
            opened.pop()
        else:
            end = bracket.start()
            break
    return path[: opened[0].start() if opened else end].rstrip(_TRAILING)
