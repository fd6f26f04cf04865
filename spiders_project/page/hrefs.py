"""Resolves what a page writes in its links. Neighbouring pages repeat most of it."""
import re
from functools import lru_cache

from ..web.urls import resolve
from .extraction import Page

SPACE = " \t\n\f\r"

_LEFT_OUT = ("javascript:", "data:", "about:", "blob:")
# These mean the same throughout a folder, or if absolute, throughout a site.
_SHAREABLE = re.compile(
    r"(?P<reference>(?:(?P<absolute>/|https?://)[^\x00- #]{0,500}|[\w.][^\x00- #:]{0,500}))(?:#.*)?"
)
_LONGEST_SHARED = 1000
_resolve_cached = lru_cache(maxsize=16384)(resolve)


@lru_cache(maxsize=4096)
def _shared(written: str, folder: str, encoding: str) -> str | None:
    """None if it may mean something else on another page of the folder."""
    if not (found := _SHAREABLE.fullmatch(written)):
        return None
    base = "/".join(folder.split("/", 3)[:3]) + "/" if found["absolute"] else folder
    return _resolve_cached(found["reference"], base, encoding) or written.strip(SPACE)


class Hrefs:
    def __init__(self, page: Page) -> None:
        self._base, self._encoding = page.base, page.choice.encoding
        self.folder = self._base.partition("?")[0].rpartition("/")[0] + "/"

    def absolute(self, written: str) -> tuple[str | None, bool]:
        """The URL, and whether it is the same for the whole folder.

        It is None for what is no link at all. An invalid link stays as written.
        """
        if len(written) < _LONGEST_SHARED and (
            url := _shared(written, self.folder, self._encoding)
        ):
            return url, True
        url = resolve(written, self._base, self._encoding)
        if url is None:
            return written.strip(SPACE), False
        return None if url.startswith(_LEFT_OUT) else url, False
