"""What a URL's fragment points to, by the HTML Standard."""
from typing import Container
from urllib.parse import quote, unquote

_KEPT_IN_FRAGMENTS = "".join(set(map(chr, range(0x21, 0x7F))) - set('"<>`'))


def names_a_place(fragment: str) -> bool:
    """False for the top of the page, a text directive alone, and an application's route."""
    name = fragment.partition(":~:")[0]
    return bool(name) and not name.startswith(("/", "!")) and unquote(name).lower() != "top"


def is_among(fragment: str, anchors: Container[str]) -> bool:
    name = fragment.partition(":~:")[0]
    if name in anchors:
        return True
    decoded = unquote(name)
    # GitHub puts a prefix on the ids in users' documents, and its script leads there.
    spellings = (
        decoded,
        quote(name, _KEPT_IN_FRAGMENTS, errors="replace"),
        f"user-content-{decoded}",
    )
    return any(each in anchors for each in spellings)


def route_in(fragment: str) -> str | None:
    """The view of a single-page application that it names, with its `#`. The first is empty."""
    if not fragment.startswith(("/", "!/")):
        return None
    route = fragment.partition("#")[0].partition("?id=")[0]  # either names a place in the view
    return "" if route in ("/", "!/") else "#" + quote(route, _KEPT_IN_FRAGMENTS, errors="replace")
