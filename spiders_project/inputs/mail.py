"""Saved mail, whose transfer encodings would cut URLs in two or hide them."""
import re
from email import message_from_string
from typing import Iterable, Iterator

from ..web.encodings.charset import decode_page

_FIRST_LINE = re.compile(r"From \S+ |[A-Za-z-]+: ")
_MIME_HEADER = re.compile(r"(?:mime-version|content-transfer-encoding):", re.I)
_NEXT_MESSAGE = re.compile(r"From \S+ +\w{3} \w{3} ")


def is_mail(first_lines: list[str]) -> bool:
    text_starts = first_lines.index("") if "" in first_lines else None
    headers = first_lines[:text_starts]
    return any(map(_MIME_HEADER.match, headers)) and bool(_FIRST_LINE.match(headers[0]))


def mail_lines(lines: Iterable[str]) -> Iterator[str]:
    """The headers and decoded text of a message, or of each in a mailbox."""
    message: list[str] = []
    for line in lines:
        if _NEXT_MESSAGE.match(line):
            yield from _decoded(message)
            message.clear()
        message.append(line)
    yield from _decoded(message)


def _decoded(lines: list[str]) -> Iterator[str]:
    for part in message_from_string("\n".join(lines)).walk():
        yield from (f"{name}: {value}" for name, value in part.items())
        coding = str(part["Content-Transfer-Encoding"]).strip().lower()
        if part.is_multipart():
            continue
        if coding not in ("quoted-printable", "base64"):
            yield from part.get_payload().splitlines()
        elif part.get_content_maintype() == "text":
            body = part.get_payload(decode=True)
            yield from decode_page(body, str(part["Content-Type"]), None)[0].splitlines()
