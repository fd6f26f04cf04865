"""A URL of the user's file. No request has its fragment, but the link page does."""
from ..web.urls import typed_url


class ListedUrl(str):
    fragment = ""  # with its #


def listed_url(written: str) -> str | None:
    return with_fragment(typed_url(written), written)


def with_fragment(url: str | None, written: str) -> str | None:
    fragment = written.partition("#")[2].strip()
    if not url or not fragment or "#" in url:
        return url
    listed = ListedUrl(url)
    listed.fragment = "#" + fragment
    return listed


def fragment_of(url: str) -> str:
    return url.fragment if isinstance(url, ListedUrl) else ""
