"""URLs that a site can make without end."""
import re

from .urls import target_of

MAX_CLICKS = 100_000
MAX_REPEATS = 3
_LONGEST_RUN = 100
_CALENDAR = re.compile(
    r"calend[ae]r|\b(?:date|day|week|month|year)s?[=/]|\b[12][0-9]{3}[-/][01]?[0-9]\b", re.I
)
_PART_OF_DATE = re.compile(
    r"(?<![.0-9])[0-9]+(?![.]?[0-9])(?:st|nd|rd|th)?|\b(?:jan|feb|m[aä]r|apr|ma[iy]|ju[ln]|aug|sep"
    r"|o[ck]t|nov|de[cz]|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\b|\s",
    re.I,
)


def is_dated(url: str) -> bool:
    return _CALENDAR.search(url) is not None


def without_dates(text: str) -> str:
    """What is left is the same on every empty page of a calendar."""
    return _PART_OF_DATE.sub("", text)


def repeats_itself(url: str) -> bool:
    """Whether a run of path segments comes more than MAX_REPEATS times in a row."""
    segments = target_of(url).partition("?")[0].split("/")[1:]
    if len(segments) - len(set(segments)) < MAX_REPEATS:
        return False
    for run in range(1, min(len(segments) // (MAX_REPEATS + 1), _LONGEST_RUN) + 1):
        matched = 0
        for earlier, later in zip(segments, segments[run:]):
            matched = matched + 1 if earlier == later else 0
            if matched >= MAX_REPEATS * run:
                return True
    return False
