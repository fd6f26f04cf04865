"""Finds the URLs in any text: lists, markup and prose in any script."""
import re
from typing import Iterable, Iterator

from ..web.suffixes import is_top_level_domain
from .listed_url import listed_url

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
_NEXT_URL = re.compile(r"[,;|]https?://|(?<=[^\x00-\x7f])https?://|\[/[a-z]+\]", re.I)
# What closes a URL that follows each of these marks: quotes, table cells, emphasis.
_CLOSERS = {
    "'": re.compile(r"'(?![A-Za-z_])"),
    "|": re.compile(r"\|"),
    "<": re.compile(r"\|(?=[^&=|]*$)"),
    "_": re.compile(r"(?<!_)_+[.,:;!?]*$"),
    "~": re.compile(r"~~"),
}
# On a line of its own, a URL keeps what would be a sentence's: `/Yahoo!`, `/Apple_Inc.`, `/Don’t`.
_WHOLE_LINE = re.compile(
    r"(?i:https?)://[!-.0-~]+/(?:(?![A-Za-z0-9][\u3040-\u309f\uac00-\ud7a3])[^\s<>\"`\\|。、，])*"
    r"(?:[A-Za-z0-9/!*]|_[A-Z][a-z]{1,3}\.|\.[A-Z]\."
    r"|(?<=[/=])[\u2600-\u27bf\U0001f300-\U0001faff]+)"
)
_TRAILING = ".,:;!?'*|"
_HOST_LINE = re.compile(
    r"(?:(?:[^\W_][\w-]{0,62}\.)+(?P<suffix>[^\W\d_]{2,24}|xn--[a-z0-9-]+)"
    r"|localhost|[0-9]{1,3}(?:\.[0-9]{1,3}){3})(?P<rest>(?::[0-9]+)?(?:[/?#]\S*)?)",
    re.I,
)
# Real top-level domains that, on a line of their own, more often end the name of a file.
_FILE_ENDINGS = frozenset(
    "py sh md so zip mov java rs cc ps mk ml pm tf sc am ac pub map cab".split()
)


def find_urls(lines: Iterable[str], hosts: bool = True) -> Iterator[str]:
    """Every URL in order, repeats included. One that a browser would refuse is left as written.

    With `hosts`, a line that is only a host name counts.
    """
    for line in lines:
        if "." not in line and ":" not in line and "localhost" not in line:
            continue
        line = line.replace("&amp;", "&").replace("\\/", "/")  # as in HTML and JSON
        bare = line.strip()
        if len(bare) < 2000 and ((hosts and is_host_line(bare)) or _is_whole_url(bare)):
            yield listed_url(bare) or bare
        elif "://" in line or "ww." in line or "WW." in line:
            found = [listed_url(written) or written for written in _urls_in_prose(line)]
            if not found and bare.lower().startswith(("http://", "https://")) and " " not in bare:
                found = [listed_url(bare) or bare]  # a list's entry is never dropped in silence
            yield from found


def is_host_line(line: str, may_name_file: bool = True) -> bool:
    """Whether it is a URL without its scheme, such as `example.com/a`."""
    found = _HOST_LINE.fullmatch(line)
    if not found or not found["suffix"]:
        return found is not None
    suffix = found["suffix"].lower()
    if may_name_file and suffix in _FILE_ENDINGS:
        if "/" not in found["rest"] and not line.lower().startswith("www."):
            return False
    return is_top_level_domain(suffix)


def _is_whole_url(line: str) -> bool:
    """A line that is one URL with a name such as `/wiki/Python入門`, which prose would cut."""
    if line.count("://") != 1:
        return False
    if _WHOLE_LINE.fullmatch(line):
        return _trimmed(line + "/") == line + "/"
    if line.isascii() or not _URL_CHARACTERS.fullmatch(line):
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
            path = _path_at(line, end)
            closer = _CLOSERS.get(line[start.start() - 1 : start.start()])
            end += len(_trimmed(closer.split(path, 1)[0] if closer else path))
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
        if cut := _NEXT_URL.search(line, end, end + len(run)):
            return line[start : cut.start()]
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
