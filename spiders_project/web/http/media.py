"""What an answer's head says, and whether its body is a page."""
import re

from ...items import Exchange

_STATUS_LINE = re.compile(rb"HTTP/[0-9](?:\.[0-9])?\s+([1-9][0-9]{2})(?![0-9])", re.I)
_LINE_END = re.compile(r"\r?\n")
_FOLD = re.compile(r"\r?\n[ \t]+")
_MEDIA_TYPE = re.compile(r"(?:^|,\s*)([\w.+*-]+/[\w.+*-]+)", re.ASCII)
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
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
    for line in _LINE_END.split(_FOLD.sub(" ", head.decode("latin-1")))[1:]:
        name, colon, value = line.partition(":")
        if colon:
            headers.setdefault(name.rstrip().lower(), []).append(value.strip(" \t"))
    return (int(status[1]) if status else None), headers


def header_text(value: str) -> str:
    """Header bytes are UTF-8 where they can be, and otherwise Latin-1."""
    try:
        return value if value.isascii() else value.encode("latin-1").decode()
    except UnicodeError:
        return value


def media_type(exchange: Exchange) -> str | None:
    found: list[str] = _MEDIA_TYPE.findall(exchange.header("content-type") or "")
    return found[-1].lower() if found else None


def content_length(exchange: Exchange) -> int | None:
    value = (exchange.header("content-length") or "").partition(",")[0].strip()
    return int(value) if value.isascii() and value.isdigit() and len(value) < 19 else None


def may_be_page(exchange: Exchange) -> bool:
    """Judged from the head alone."""
    status = exchange.status or 0
    succeeded = 200 <= status < 300 and status not in (204, 205)
    return succeeded and media_type(exchange) in _PAGE_TYPES + _UNKNOWN_TYPES


def starts_like_page(exchange: Exchange, start: bytes) -> bool:
    if media_type(exchange) in _PAGE_TYPES:
        return not start.startswith(_BINARY_START)
    return _HTML_START.match(start[:SNIFFED_BYTES].replace(b"\0", b"")) is not None
