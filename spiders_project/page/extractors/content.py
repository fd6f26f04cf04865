"""A page's content text, and the facts that stand for it where it is not kept."""
import hashlib
import re

from ...web.sketch import sketch_of
from ...web.traps import is_dated, without_dates
from ..content import content_text
from ..extraction import Fields, Page, extractor
from ..outline import without_line_breaks_in_words
from .markup import noted
from .social import social
from .structured_data import structured_data

FEW_WORDS = 50
_WORDS_OF_A_CALENDAR = 300

_SPACE = b" \t\n\f\r"
_QUERY = re.compile(rb"\?\w+=\S*")
# A clock's reading, a Unix time, how long the page took to make, or a token.
_PASSING = re.compile(
    rb"\b(?:[-0-9]{10}[T ])?[0-9]?[0-9]:[0-9]{2}:[0-9]{2}[-+:.0-9Z]*|\b1[5-9][0-9]{8}[.0-9]*"
    rb"|\bin [0-9]+\.[0-9]+ ?(?:m?s\b|sec)|\b[-0-9a-fA-F]{16,}\b"
)
_TO_DIGIT_SHAPE = bytes.maketrans(b"\f123456789abcdefABCDEF-", b"\n" + b"0" * 22)
_SHAPES_OF_PASSING = (b":00:00", b"0" * 10, b"in 0.0", b"in 00.0", b"in 000.0")
_TO_SHAPE = bytes(32 if byte in _SPACE else 120 for byte in range(256))  # "ab c" becomes "xx x"
_CJK = "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
_CJK += "\U00020000-\U0003134f"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai and its neighbours: five to a word
_RUN = re.compile(f"[{_CJK}]+")
_OTHER_WORD = re.compile(rf"[{_UNSPACED}]{{1,5}}|\w[^\s{_UNSPACED}\u3000-\u303f\uff01-\uff0f]*")
_WITHOUT_SPACES = re.compile(f"[{_CJK}{_UNSPACED}]")
_ASCII = bytes(range(128))
_MORE_THAN_TEXT = (
    ":is(video, audio, canvas, iframe, object, embed, frame, input[type=password],"
    " textarea:not([name=comment]))"
)


@extractor(
    *("word_count", "text", "text_hash", "text_sketch", "markup"),
    when=lambda options: options.audit or options.text,
)
def content(page: Page) -> Fields:
    text = content_text(page, _types_of(page))
    fields: Fields = {}
    if page.options.text:
        fields["text"] = " ".join(without_line_breaks_in_words(text).split())
    if page.options.audit:
        encoded = text.replace("\xa0", " ").encode()
        # Neither a new layout nor a new token in a URL that is shown makes a new text.
        letters = _QUERY.sub(b"", _without_what_passes(encoded)).translate(None, _SPACE)
        words, seen = _word_count(text, encoded), {}
        if words < FEW_WORDS and (embedded := page.tree.css_first(_MORE_THAN_TEXT)):
            seen["more-than-text"] = embedded.tag
        if words < _WORDS_OF_A_CALENDAR and is_dated(page.url):
            seen["dateless-text"] = hashlib.sha256(without_dates(text).encode()).hexdigest()[:16]
        if b"Loremipsumdolorsit" in letters:
            seen["placeholder-text"] = ""
        fields.update(
            word_count=words,
            text_hash=hashlib.sha256(letters).hexdigest()[:16],
            text_sketch=sketch_of(letters) if words else None,
            markup=noted(page, seen),
        )
    return fields


def _without_what_passes(text: bytes) -> bytes:
    """The pattern is slow, so it is tried only on the lines that have one of its shapes."""
    shape, lines = text.translate(_TO_DIGIT_SHAPE), set()
    for each in _SHAPES_OF_PASSING:
        end = 0
        while (at := shape.find(each, end)) >= 0:
            end = shape.find(b"\n", at) % (len(shape) + 1)
            lines.add((shape.rfind(b"\n", 0, at) + 1, end))
    parts: list[bytes] = []
    done = 0
    for start, end in sorted(lines):
        parts += text[done:start], _PASSING.sub(b"", text[start:end])
        done = end
    return b"".join([*parts, text[done:]])


def _types_of(page: Page) -> str:
    """With audit=false they are looked for here, so that the text is the same."""
    tags = (page.fields if "social" in page.fields else social(page))["social"]
    found = page.fields if "structured_data" in page.fields else structured_data(page)
    return str([tags.get("og:type"), *(item["@type"] for item in found["structured_data"])])


def _word_count(text: str, encoded: bytes) -> int:
    if text.isascii() or not _WITHOUT_SPACES.search(encoded.translate(None, _ASCII).decode()):
        return (b" " + encoded).translate(_TO_SHAPE).count(b" x")
    rest, runs = _RUN.subn(" ", text)
    return len(text) - len(rest) + runs + len(_OTHER_WORD.findall(rest))
