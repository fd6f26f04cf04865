"""Tells the encodings of the Latin script apart, by chardet's alphabets.

Any bytes decode in each of them. But Czech read as Western gives `pøíli¹`, whose letters belong to
no one language, and which has a symbol inside a word.
"""
import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from .languages import LATIN_ENCODINGS, WESTERN, Language
from .webcodecs import python_codec

_WESTERN_LANGUAGES = ("ca", "da", "de", "es", "fi", "fr", "is", "it", "pt")
# Catalan, Icelandic with Faroese, the rarer French letters, and Romanian's older cedillas.
_MORE_LETTERS = {"ca": "àçèéíïòóúü", "fr": "ëôüÿ", "is": "áæðéíóöøúýþ", "ro": "şţ"}
_MAYBE_HUNGARIAN = re.compile(rb"[\xf5\xfb]")  # ő and ű, or else õ and û
_LEADING_LETTER = re.compile(rb" [ -~]")
# Such as a © or a £, which says nothing of the language.
_LONE_BYTE = re.compile(rb"[\xa0-\xff](?<![A-Za-z\x80-\xff].)(?![A-Za-z\x80-\xff])")
_LETTER = r"[^\W\d_ªºµ²³¹¼½¾ˇ]"
_SYMBOL = r"[ªºµ²³¹¼½¾ˇ¢£¤¥¦§¨©¬®¯°±¶¸×÷˘˛˙˝]"
_ACCENTED = re.compile(rf"[^\0-\x7f](?<={_LETTER})")
_MISPLACED = re.compile(rf"[\x80-\x9f\ufffd]|{_SYMBOL}(?={_LETTER})|[¿¡](?<={_LETTER}.)")
_TRAILING = re.compile(rf"(?:{_SYMBOL}(?!{_LETTER})|»(?={_LETTER}))(?<={_LETTER}.)")


class _Reading(NamedTuple):
    """The words in one encoding, as the language that suits them best."""

    misfits: float  # characters that the language would not have there
    kinds: int  # how many different ones
    letters: int
    encoding: str

    @property
    def is_sound(self) -> bool:
        return self.misfits <= self.letters / 10


def expected_latin(words: bytes, language: Language, labelled_western: bool) -> str | None:
    """The encoding of the expected language, if the words read as well in it as in Western."""
    if language.code not in LATIN_ENCODINGS:
        return None
    judged = _LONE_BYTE.sub(b"", words)
    expected = _best(words, judged, [language.code])
    if not (language.is_declared or _differences(judged, expected.encoding)):
        return None
    gain = _reading(judged, WESTERN, _WESTERN_LANGUAGES).misfits - expected.misfits
    is_plausible = expected.is_sound or (language.is_declared and gain > expected.misfits)
    return expected.encoding if is_plausible and gain >= 3 * labelled_western else None


def guess_latin(words: bytes, labelled_western: bool) -> str:
    """Western, unless another reading is clearly better."""
    judged = _LONE_BYTE.sub(b"", words)
    if judged.isascii():
        return WESTERN
    western = _reading(judged, WESTERN, _WESTERN_LANGUAGES)
    least = 6 if labelled_western else 3
    if western.misfits >= least and western.kinds > 1:
        other = _best(words, judged, list(LATIN_ENCODINGS))
        gain = western.misfits - other.misfits
        if other.is_sound and gain >= max(least, other.letters / 12, other.misfits * 3):
            # Foreign names have a stray letter each, and only Western text has è or å as a word.
            lone = b"".join(_LONE_BYTE.findall(words)).translate(None, bytes(range(0xC0)))
            own = _differences(judged, other.encoding) - 2 * _differences(lone, other.encoding)
            if own > max(least, other.letters / 20):
                return other.encoding
    # Hungarian has nearly the letters of Portuguese, and chardet has a model of its words.
    if len(words) > 200 and _MAYBE_HUNGARIAN.search(words):
        from . import detector

        if detector.is_hungarian(_LEADING_LETTER.sub(b" ", words)):
            return _best(words, judged, ["hu"]).encoding
    return WESTERN


def _best(words: bytes, judged: bytes, languages: list[str]) -> _Reading:
    spoken: dict[str, list[str]] = {}
    for language in languages:
        for encoding in LATIN_ENCODINGS[language]:
            spoken.setdefault(encoding, []).append(language)
    readings = [_reading(judged, encoding, tuple(each)) for encoding, each in spoken.items()]
    # On a tie, a lone byte is likelier to be windows-1250's © or » than ISO-8859-2's letter.
    has_signs = _decoded(words, "iso-8859-2") != _decoded(words, "windows-1250")
    return min(readings, key=lambda each: (each.misfits, has_signs and "iso" in each.encoding))


def _reading(words: bytes, encoding: str, languages: tuple[str, ...]) -> _Reading:
    text = _decoded(words, encoding)
    letters, misplaced = Counter(_ACCENTED.findall(text)), _MISPLACED.findall(text)
    foreign = min(
        ([letters[each] for each in letters.keys() - _alphabet(name)] for name in languages),
        key=sum,
    )
    # A symbol may well end a word, as in m³, so it counts for less there.
    misfits = sum(foreign) + len(misplaced) + len(_TRAILING.findall(text)) / 2
    return _Reading(misfits, len(foreign) + len(set(misplaced)), letters.total(), encoding)


def _differences(words: bytes, encoding: str) -> int:
    return sum(map(str.__ne__, _decoded(words, encoding), _decoded(words, WESTERN)))


def _decoded(words: bytes, encoding: str) -> str:
    return words.decode(python_codec(encoding), "replace")


@lru_cache(maxsize=None)
def _alphabet(language: str) -> frozenset[str]:
    from chardet.metadata.languages import LANGUAGES  # slow to import

    known = {each.iso_code.replace("cz", "cs"): each.alphabet for each in LANGUAGES.values()}
    letters = known.get(language, "") + _MORE_LETTERS.get(language, "")
    borrowed = "" if language in LATIN_ENCODINGS else "é"  # every Western language has a café
    return frozenset(letters + borrowed + (letters + borrowed).upper())
