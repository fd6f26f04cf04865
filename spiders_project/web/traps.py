"""URLs that a site can make without end."""
from .urls import target_of

MAX_CLICKS = 100_000
MAX_REPEATS = 3
_LONGEST_RUN = 100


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
