"""Chooses a page's encoding. Labels are often wrong, so each is checked against the bytes.

Only a bounded sample of the non-ASCII words is judged. That keeps detection cheap, and lets a
partial download reach the same choice as a whole one.
"""
import codecs
import re
from typing import Iterator, NamedTuple

from .declarations import encoding_in_content_type, encoding_in_markup
from .languages import OTHER_ENCODINGS, WESTERN, Language, language_of
from .latin import expected_latin, guess_latin
from .webcodecs import Decoder

SAMPLE_BYTES = 2048
SAMPLED_SPAN = 128 * 1024

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_MULTI_BYTE = ("shift_jis", "euc-jp", "euc-kr", "gbk", "big5")
_JIS_ESCAPE = re.compile(rb"\x1b(?:\$[@B]|\(I)")
_WORD = re.compile(rb"[\x80-\xff][0-9@-~\x80-\xff]*")
# Latin scripts put an accent here and there. Others fill whole words with non-ASCII bytes.
_OTHER_SCRIPT = re.compile(rb"(?:[\x80-\xff]{2}|[\x81-\xc6][@-~]){2,}[\x80-\xff]?|[\xc0-\xff]{3}")
_JAPANESE_LEAD = re.compile(rb"[\x81-\x83\x87-\x90]")  # all but unused in Western text
_WITHOUT_LATIN = re.compile(rb"(?:[^A-Za-z\x80-\xff]*[\x80-\xff]{2,}(?![\x80-\xff]))+[^A-Za-z]*")
_CJK_OR_UTF8 = re.compile(rb"(?:[\xc2-\xdf][\xa1-\xbf]){2,4}")
_WESTERN_IN_UTF8 = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\x84][\x80-\xbf]")
_PAIRED = re.compile(rb"[\x80-\xff]{2}(?![a-z])")
_BAD_CHARACTER = re.compile("[\ufffd\x80-\x9f\uf8f0-\uf8f3]")


class Choice(NamedTuple):
    encoding: str
    source: str  # bom, header, meta, given or detected
    declared: str | None


def decode_page(
    body: bytes, content_type: str | None, given: str | None, url: str = ""
) -> tuple[str, Choice]:
    header, meta = encoding_in_content_type(content_type), encoding_in_markup(body)
    choice = choose(body, header, meta, given, url)
    return Decoder(choice.encoding).decode(body, final=True).removeprefix("\ufeff"), choice


def choose(
    body: bytes, header: str | None, meta: str | None, given: str | None, url: str = ""
) -> Choice:
    declared = header or meta
    for bom, encoding in _BOMS.items():
        if body.startswith(bom):
            return Choice(encoding, "bom", declared)
    labels = [label for label in dict.fromkeys((header, meta)) if label]
    encoding = _self_evident(body, labels) or _weigh(body, labels, given, url)
    claims = (("header", header), ("meta", meta), ("given", given))
    source = next((source for source, claim in claims if claim == encoding), "detected")
    return Choice(encoding, source, declared)


def is_final(prefix: bytes, choice: Choice) -> bool:
    """Whether more of the page could no longer change the choice."""
    if choice.source == "bom" or choice.encoding.startswith("utf-16") or _is_jis(prefix):
        return True
    first, sample = _WORD.search(prefix), _sample(prefix)
    return first is not None and (
        (choice.encoding == "utf-8" and not _CJK_OR_UTF8.fullmatch(sample))
        or len(prefix) - first.start() >= SAMPLED_SPAN
        or len(sample) >= SAMPLE_BYTES
    )


def is_plain_ascii(data: bytes) -> bool:
    """Whether the bytes read the same in every encoding that could be chosen for them."""
    return data.isascii() and not _is_jis(data)


def _is_jis(body: bytes) -> bool:
    return b"\x1b" in body and _JIS_ESCAPE.search(body) is not None


def _self_evident(body: bytes, labels: list[str]) -> str | None:
    """The encodings whose bytes do not arise by chance."""
    top = body[:64]
    for encoding, zeros, others in (("utf-16le", 1, 0), ("utf-16be", 0, 1)):
        if top[zeros::2].count(0) > 4 + 4 * top[others::2].count(0):
            return encoding
    if _is_jis(body) and 20 * _high_bytes(body) < len(body):
        return "iso-2022-jp"
    if body.isascii():
        return None
    if not any(label in _MULTI_BYTE for label in labels) and _is_utf8(body[:SAMPLED_SPAN]):
        return "utf-8"  # as most pages are, and quicker to see than to take a sample
    sample = _sample(body)
    if _CJK_OR_UTF8.fullmatch(sample) and any(label in _MULTI_BYTE for label in labels):
        return None  # a few CJK characters can happen to be valid UTF-8
    good, bad = _count_characters(sample, "utf-8")
    if good >= max(1, bad * (1 if "utf-8" in labels else 4)):
        return "utf-8"
    # A Western page in UTF-8 may have more pasted Latin-1 than characters of its own.
    strays, own = _WESTERN_IN_UTF8.subn(b" ", sample)
    pasted = own == good > 0 and not _is_other_script(strays) and not _PAIRED.search(strays)
    return "utf-8" if pasted and labels in ([], ["utf-8"]) else None


def _is_utf8(start: bytes) -> bool:
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(start).isascii()
    except UnicodeError:
        return False


def _weigh(body: bytes, labels: list[str], given: str | None, url: str) -> str:
    labels = [label for label in labels if not label.startswith("utf-16")]
    if body.isascii():
        return next(iter(labels), given or WESTERN)
    sample = _sample(body)
    fitting = [label for label in labels if _fits(sample, label)]
    # Servers and templates say Latin-1 by default, and any bytes decode as that.
    trusted = [label for label in fitting if label != WESTERN]
    if len(trusted) == 1 and (WESTERN not in fitting or trusted[0] not in _MULTI_BYTE):
        return trusted[0]
    if trusted and (WESTERN not in fitting or _is_other_script(sample)):
        return trusted[0] if len(trusted) == 1 else _settle_dispute(body, sample, *trusted)
    if given and not fitting and _fits(sample, given):
        return given
    return _guess(body, sample, language_of(body, url), labelled_western=WESTERN in fitting)


def _settle_dispute(body: bytes, sample: bytes, header: str, meta: str) -> str:
    return meta if _guess(body, sample, Language(), labelled_western=False) == meta else header


def _guess(body: bytes, sample: bytes, language: Language, labelled_western: bool) -> str:
    words = _sample_in_context(body)
    if latin := expected_latin(words, language, labelled_western):
        return latin
    expected = [each for each in OTHER_ENCODINGS.get(language.code, ()) if _fits(sample, each)]
    # A character or two is too little to show another script, unless one is expected.
    may_be_expected = expected and not labelled_western and _WITHOUT_LATIN.fullmatch(words)
    if not (may_be_expected or _is_other_script(sample)):
        return guess_latin(words, labelled_western)

    from . import detector  # slow to import, and most crawls never guess

    candidates = [each for each in detector.NON_LATIN if _fits(sample[:256], each)]
    if language.is_declared and expected and expected[0] in _MULTI_BYTE:
        candidates = expected
    guess, confidence = detector.detect(sample, candidates)
    if expected == ["windows-1256"]:  # chardet has no model of Arabic
        if not labelled_western and (language.is_declared or confidence < 0.5 or len(sample) < 16):
            return expected[0]
    elif expected and guess not in expected and (confidence < 0.5 or len(sample) < 40):
        rival = detector.detect(sample, expected)
        if confidence - rival[1] < 0.5 or len(sample) < 8:
            guess, confidence = rival
    # A label is overruled only on good evidence: a short row of accents looks like Cyrillic.
    if guess == "shift_jis":
        sure = len(_JAPANESE_LEAD.findall(sample)) > 1
    else:
        sure = confidence > 0.5 and (guess in _MULTI_BYTE or _high_bytes(sample) >= 12)
    return WESTERN if labelled_western and not sure else guess


def _sample(body: bytes) -> bytes:
    return b" ".join(word[0] for word in _sampled_words(body))[:SAMPLE_BYTES]


def _sample_in_context(body: bytes) -> bytes:
    """The same words, each with the byte before it."""
    words = (body[max(0, word.start() - 1) : word.end()] for word in _sampled_words(body))
    return b" ".join(words)[:SAMPLE_BYTES]


def _sampled_words(body: bytes) -> Iterator[re.Match[bytes]]:
    size = 0
    first = _WORD.search(body)
    for word in _WORD.finditer(body, first.start(), first.start() + SAMPLED_SPAN) if first else ():
        yield word
        size += len(word[0]) + 1
        if size > SAMPLE_BYTES:
            break


def _high_bytes(data: bytes) -> int:
    return len(data.translate(None, bytes(range(128))))


def _count_characters(sample: bytes, encoding: str) -> tuple[int, int]:
    """How many non-ASCII characters decode, and how many do not."""
    text = Decoder(encoding).decode(sample, final=len(sample) < SAMPLE_BYTES)
    bad = text.count("\ufffd") if encoding == "utf-8" else len(_BAD_CHARACTER.findall(text))
    return len(text) - len(text.encode("ascii", "ignore")) - bad, bad


def _fits(sample: bytes, encoding: str) -> bool:
    good, bad = _count_characters(sample, encoding)
    return bad <= (good + 27) // 30  # one after three good ones, then one in thirty


def _is_other_script(sample: bytes) -> bool:
    runs = b"".join(run for run in _OTHER_SCRIPT.findall(sample) if len(set(run)) > 2)
    return 3 * _high_bytes(runs) > _high_bytes(sample)
