"""One form for text, whatever encoding it came in."""
import re
import unicodedata
from urllib.parse import unquote

_WHITE_SPACE = re.compile("[\t\n\f\r][ \t\n\f\r]*| [ \t\n\f\r]+")  # a lone space is left
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufeff]")
# NFC would swap these for other characters, and so rewrite people's names.
_COMPATIBILITY_IDEOGRAPHS = re.compile("([\uf900-\ufaff\U0002f800-\U0002fa1f]+)")
_UNSAFE_ON_TERMINALS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def collapse(text: str) -> str:
    """Runs of ASCII white space become one space, as a browser shows them."""
    if "  " in text or not text.isprintable():
        text = _WHITE_SPACE.sub(" ", text)
    return text.strip(" ")


def has_normal_characters(text: str) -> bool:
    """A quick test that normalising could change nothing but spaces."""
    plain = text.isprintable() or not _CONTROLS.search(text)
    return plain and unicodedata.is_normalized("NFC", text)


def normalise(text: str) -> str:
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip(" ")
    if has_normal_characters(text):
        return collapse(text)
    parts = _COMPATIBILITY_IDEOGRAPHS.split(collapse(_CONTROLS.sub("", text)))
    parts[::2] = [unicodedata.normalize("NFC", part) for part in parts[::2]]
    return "".join(parts)


def for_terminal(text: str) -> str:
    """Crawled text with nothing left in it that a terminal would obey."""
    return _UNSAFE_ON_TERMINALS.sub("\ufffd", text)


def unescaped(part_of_url: str) -> str:
    """For showing. The escapes stay if they are not printable UTF-8."""
    text = unquote(part_of_url)
    return text if text.isprintable() and "\ufffd" not in text else part_of_url


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Cf")
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
