"""What an answer's head says, and whether its body is a page."""
import re
from functools import lru_cache

from ...items import REDIRECT_STATUSES, Exchange

_STATUS_LINE = re.compile(rb"HTTP/[0-9](?:\.[0-9])?\s+([1-9][0-9]{2})(?![0-9])", re.I)
_FOLD = re.compile(r"\r?\n[ \t]+")
_MEDIA_TYPE = re.compile(r"(?:^|,\s*)([\w.+*-]+/[\w.+*-]+)", re.ASCII)
PAGE_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = (None, "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|body|title|meta|link|script|style|iframe|frameset"
    rb"|h1|div|font|table|a|b|br|p)[\s>/])",
    re.I,
)
_BINARY_START = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04")
SNIFFED_BYTES = 512


def parse_head(head: bytes) -> tuple[int | None, dict[str, list[str]]]:
    """The status and headers, read as leniently as a browser reads them."""
    status = _STATUS_LINE.match(head)
    headers: dict[str, list[str]] = {}
    text = head.decode("latin-1")
    if "\n " in text or "\n\t" in text:
        text = _FOLD.sub(" ", text)
    for line in text.split("\n")[1:]:
        name, colon, value = line.partition(":")
        if colon:
            headers.setdefault(name.rstrip().lower(), []).append(value.strip(" \t\r"))
    return (int(status[1]) if status else None), headers


def head_of(status: int, headers: dict[str, list[str]]) -> bytes:
    """For an answer that came from no server."""
    lines = [f"{name}: {value}\r\n" for name, values in headers.items() for value in values]
    return f"HTTP/1.1 {status} \r\n{''.join(lines)}\r\n".encode("latin-1", "replace")


def header_text(value: str) -> str:
    """Header bytes are UTF-8 where they can be, and otherwise Latin-1."""
    try:
        return value if value.isascii() else value.encode("latin-1").decode()
    except UnicodeError:
        return value


def media_type(exchange: Exchange) -> str | None:
    return _media_type_in(exchange.header("content-type") or "")


@lru_cache(maxsize=256)
def _media_type_in(content_type: str) -> str | None:
    found: list[str] = _MEDIA_TYPE.findall(content_type)
    return found[-1].lower() if found else None


def content_length(exchange: Exchange) -> int | None:
    value = (exchange.header("content-length") or "").partition(",")[0].strip()
    return int(value) if value.isascii() and value.isdigit() and len(value) < 19 else None


def may_be_page(exchange: Exchange) -> bool:
    """Judged from the head alone."""
    status = exchange.status or 0
    is_shown = 200 <= status < 300 and status not in (204, 205) or leads_nowhere(exchange)
    return is_shown and media_type(exchange) in PAGE_TYPES + _UNKNOWN_TYPES


def is_stylesheet(exchange: Exchange) -> bool:
    return exchange.status == 200 and media_type(exchange) == "text/css"


def is_redirect(exchange: Exchange) -> bool:
    return exchange.status in REDIRECT_STATUSES and bool(exchange.header("location"))


def leads_nowhere(exchange: Exchange) -> bool:
    """Whether it is a 3xx that browsers do not follow. They show its body, if it has one."""
    status = exchange.status or 0
    return 300 <= status < 400 and status != 304 and not is_redirect(exchange)


def starts_like_page(exchange: Exchange, start: bytes) -> bool:
    if media_type(exchange) in PAGE_TYPES:
        return not start.startswith(_BINARY_START)
    return _HTML_START.match(start[:SNIFFED_BYTES].replace(b"\0", b"")) is not None
