"""The piece of a text that shows why it matched."""
import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from .terms import fold

_BEFORE, _LENGTH = 50, 170
_STRIDE = 400


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where the query's words are


def snippet_of(texts: list[str], pattern: re.Pattern[str]) -> Snippet:
    """Around the first match in any of the texts, or else the start of the first."""
    for text in texts:
        for start in range(0, len(text), _STRIDE):
            # Pieces overlap, and only the one with a match is mapped character by character.
            piece = text[max(0, start - _BEFORE) : start + _STRIDE + _BEFORE]
            if pattern.search(fold(piece)) and (marks := marks_in(piece, pattern)):
                return _around(text, max(0, start - _BEFORE) + marks[0][0], pattern)
    return _around(next(filter(None, texts), ""), 0, pattern)


def marks_in(text: str, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
    # Folding changes lengths: ﬁ grows, and ｶ with its voicing mark shrinks.
    starts = [
        index
        for index, character in enumerate(text)
        if not index or not (unicodedata.combining(character) or character in "ﾞﾟ")
    ] + [len(text)]
    folded = [fold(text[start:end]) for start, end in zip(starts, starts[1:])]
    ends = list(accumulate(map(len, folded)))
    return [
        (starts[bisect_right(ends, found.start())], starts[bisect_left(ends, found.end()) + 1])
        for found in pattern.finditer("".join(folded))
    ]


def _around(text: str, position: int, pattern: re.Pattern[str]) -> Snippet:
    start = max(0, position - _BEFORE)
    if start:
        start = text.find(" ", start, position) + 1 or start
    end = start + _LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    shown = "…" * (start > 0) + text[start:end].replace("\n", " ") + "…" * (end < len(text))
    return Snippet(shown, marks_in(shown, pattern))
