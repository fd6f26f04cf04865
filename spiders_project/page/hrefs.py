"""Resolves what a page writes in its links. Neighbouring pages repeat most of it."""
import re
from enum import IntEnum
from functools import lru_cache

from ..web.urls import resolve
from .extraction import Page

SPACE = " \t\n\f\r"

_LEFT_OUT = ("javascript:", "data:", "about:", "blob:")
_SHAREABLE = re.compile(r"(/|https?://)[^\x00- ]{0,500}|[\w.][^\x00- :]{0,500}")
_LONGEST_SHARED = 510


class Reach(IntEnum):
    """Where a written URL means the same."""

    PAGE = 0
    FOLDER = 1
    SITE = 2


class Hrefs:
    def __init__(self, page: Page) -> None:
        self._base, self._encoding = page.base, page.choice.encoding
        self.folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self.root = "/".join(self.folder.split("/", 3)[:3]) + "/"

    def absolute(self, written: str) -> tuple[str | None, Reach]:
        """The URL is None for what is no link at all. An invalid link stays as written."""
        reference = written.partition("#")[0]
        if len(reference) < _LONGEST_SHARED:
            url, reach = _shared(reference, self.folder, self.root, self._encoding)
            if url:
                return url, reach
        url = resolve(written, self._base, self._encoding)
        if url is None:
            return written.strip(SPACE), Reach.PAGE
        return None if url.startswith(_LEFT_OUT) else url, Reach.PAGE


@lru_cache(maxsize=4096)
def _shared(reference: str, folder: str, root: str, encoding: str) -> tuple[str | None, Reach]:
    if not (found := _SHAREABLE.fullmatch(reference)):
        return None, Reach.PAGE
    if found[1]:
        return _resolve_in_site(reference, root, encoding), Reach.SITE
    return resolve(reference, folder, encoding), Reach.FOLDER


_resolve_in_site = lru_cache(maxsize=4096)(resolve)
