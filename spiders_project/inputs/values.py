"""The URLs in one decoded value: a cell, a string, an attribute or a line of a list."""
import re
from typing import Iterator

from ..web.urls import scheme_of
from .listed_url import listed_url
from .plaintext import find_urls, is_host_line

_EDGES = " \t\n\r\x0b\x0c\xa0\u3000\u200b\u200e\u200f\ufeff"
_START = re.compile(r"https?://|www\.[a-z0-9-]+\.[a-z]", re.I)
_MISTYPED_START = re.compile(r"h[tps]{2,5}[:;]?//?[\w.-]", re.I)
_BETWEEN_URLS = re.compile(r"[\s,;|](?=https?://)", re.I)
_SPACE = re.compile(r"\s")
# After a space, the rest of a path: `/my page.html`, `/my folder/index`, `?q=tea cups&n=2`.
_GOES_ON = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}(?:[?#]|$)|[/=]")
_NOTE = re.compile(r"[,;.:!)]\s|\s[-–—#(\[<=>→|]|\t")
_SENTENCE = re.compile(r"[A-Za-z0-9][\u3040-\u309f\uac00-\ud7a3]|[。、，\"<>]")
_LISTED = re.compile(r"https?://[!-.0-~]+/[^。、，\"<>]*", re.I)
_NOT_FOR_THE_WEB = frozenset("mailto tel sms ftp ftps sftp file javascript data".split())
_ADDRESS_WORDS = re.compile(
    r"(?<![a-z])(?:ur[li]s?|(?:hyper|perma)?links?|href|loc|add?ress?e?s?|web ?site|(?:home)?page"
    r"|domains?|lien|enlace)(?![a-z])|リンク|アドレス|网址|链接|網址|주소|ссылка",
    re.I,
)


def trimmed(text: str) -> str:
    return text.strip(_EDGES)


def starts_as_url(text: str) -> bool:
    return bool(_START.match(trimmed(text)))


def names_addresses(heading: str) -> bool:
    """Whether a heading or key, such as `Old URL`, says that its values are URLs."""
    return len(heading) < 40 and not starts_as_url(heading) and bool(_ADDRESS_WORDS.search(heading))


def urls_in(text: str, is_address: bool = False, hosts: bool = True) -> list[str]:
    """A value that is one URL is taken whole, and any other is searched as prose.

    `is_address` says that a URL is to be expected there, which settles doubts.
    """
    if "." not in text and "/" not in text and "localhost" not in text:
        return []
    urls = []
    for piece in _pieces(text):
        if is_one_url(piece, is_address) and (url := listed_url(piece)):
            urls.append(url)
        elif found := list(find_urls([piece], hosts)):
            urls += found
        elif is_address and _MISTYPED_START.match(piece):
            urls.append(scheme_of(piece) and listed_url(piece) or piece)
    return urls


def urls_in_list_line(line: str) -> list[str]:
    """In a list, a word after a space is more often a remark than part of the URL."""
    if not _SPACE.search(line):
        return urls_in(line, is_address=not _SENTENCE.search(line) or bool(_LISTED.fullmatch(line)))
    return urls_in(line) if _GOES_ON.search(line.split()[-1]) else list(find_urls([line]))


def addresses_in(text: str) -> list[str]:
    """For the column that the user has named. Text that is no URL is kept, to be called invalid."""
    urls = []
    for piece in _pieces(text):
        is_url = (_START.match(piece) or is_bare_address(piece)) and not _BETWEEN_URLS.search(piece)
        url = listed_url(piece) if is_url else None
        urls += [url] if url else urls_in(piece, is_address=True)
    text = trimmed(text)
    return urls or ([text] if text and scheme_of(text) not in _NOT_FOR_THE_WEB else [])


def is_bare_address(text: str) -> bool:
    """Whether it starts with a host name, where no file's name is to be expected."""
    return is_host_line(text.partition("/")[0], may_name_file=False)


def is_one_url(text: str, is_address: bool = False) -> bool:
    if not _START.match(text) or _BETWEEN_URLS.search(text):
        return False
    if not is_address and _SENTENCE.search(text):
        return False
    words = _SPACE.split(text)
    if len(words) == 1:
        return True
    if _GOES_ON.search(words[-1]) and not _NOTE.search(re.sub(r" \(\d+\)| - ", "", text)):
        return is_address or len(words) <= 4
    # A URL that is cut short passes in silence, while one that is too long shows as broken.
    return (is_address or (len(words) == 2 and text[-1].isalnum())) and not _NOTE.search(text)


def _pieces(text: str) -> Iterator[str]:
    """Each line, or each URL of a line that has nothing but URLs."""
    for line in filter(None, map(trimmed, text.splitlines())):
        parts = _BETWEEN_URLS.split(line)
        listed = [part.rstrip(",;| ") for part in parts] if len(parts) > 1 else []
        yield from listed if listed and all(map(is_one_url, listed)) else [line]
