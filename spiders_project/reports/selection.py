"""Which pages are judged. A page with a deeper fault is set aside, to stand under that alone."""
import re
from functools import cached_property
from typing import Callable, Iterable, Mapping

from ..items import Row
from ..storage.folder import Record
from ..web.indexing import indexability_of, is_same_url
from ..web.sketch import ALIKE, likeness
from ..web.urls import origin_of, target_of
from .link_graph import LinkGraph

_HOME = re.compile(r"https?://[^/]*/(?:(?:index|default|home)(?:\.\w+|/)?)?", re.I)
_ERROR_PAGE = re.compile(r"/(?:404|not-?found|error)(?:\.\w+|/)?$", re.I)
_SAYS_NOT_FOUND = re.compile(
    r"(?:(?:error )?404\W*)?(?:(?:page )?not found|(?<=404))\W*?(?:$| [-–—|·] )", re.I
)
_FEW_WORDS = 100
_PAGE_NUMBER = re.compile(r"(?<=/)page/\d+/?|[?&](?:page|paged|pg)=\d+")


def indexability(page: Row) -> str:
    """Also where the row leaves it null."""
    url = page.final_url or page.url
    return page.indexability or indexability_of(url, page.canonical, page.robots)


def is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(url))


def first_page(url: str) -> str:
    """The URL of a list's later page, without its number."""
    return _PAGE_NUMBER.sub("", url)


class Selection:
    def __init__(
        self,
        rows: Mapping[str, Row],
        graph: LinkGraph,
        alternates: Mapping[str, tuple[tuple[str, str], ...]],
        record: Record,
    ) -> None:
        self._rows, self._graph, self._alternates = rows, graph, alternates
        self._probes: dict[str, Record] = record.get("not_found") or {}
        # The shortest URL stands for a group, in whatever order the rows were written.
        pages = (row for row in rows.values() if row.is_page)
        self._pages = sorted(pages, key=lambda page: (len(page.url), page.url))

    @cached_property
    def stubs(self) -> set[str]:
        """Pages that only send the visitor on."""
        return {
            page
            for page, found in self._graph.matching(lambda each: each.kind == "refresh")
            if found[0].url != page and (self._rows[page].word_count or 0) < _FEW_WORDS
        } | {page.url for page in self._pages if "went_to" in (page.scripts or ())}

    @cached_property
    def soft_404s(self) -> dict[str, str]:
        """Each with what gives it away."""
        found = {}
        for row in self._rows.values():
            if row.internal is not False and (sign := self._sign_of_404(row)):
                if not (self._is_home_again(row) or _ERROR_PAGE.search(row.url)):
                    found[row.url] = sign
        return found

    @cached_property
    def meant_for_search(self) -> list[Row]:
        """Where no page is indexable, as on a staging site, all are taken as if they were."""
        wanted = [page for page in self._pages if indexability(page) == "indexable"]
        mirrored = [page for page in self._pages if _is_mirrored(page)]
        if len(mirrored) > len(wanted):
            wanted = sorted(wanted + mirrored, key=lambda page: (len(page.url), page.url))
        if not wanted:
            wanted = [page for page in self._pages if page.internal]
        set_aside = self.stubs | self.soft_404s.keys()
        return [page for page in wanted if page.url not in set_aside]

    @cached_property
    def judged_urls(self) -> set[str]:
        return {page.url for page in self.meant_for_search}

    @cached_property
    def readable(self) -> list[Row]:
        found: dict[str, Row] = {}  # in a preview, several may have one canonical
        for page in self.meant_for_search:
            if "script-shell" not in (page.markup or ()):
                found.setdefault(page.canonical or page.url, page)
        return list(found.values())

    @cached_property
    def copies(self) -> list[list[Row]]:
        """Groups of pages that are the same, byte for byte."""
        return self.sharing(self.readable, lambda page: page.content_hash)

    @cached_property
    def originals(self) -> list[Row]:
        later = {page.url for group in self.copies for page in group[1:]}
        return [page for page in self.readable if page.url not in later]

    def sharing(self, pages: Iterable[Row], key: Callable[[Row], str | None]) -> list[list[Row]]:
        """Groups with the same value, the largest first. A page's versions count once."""
        groups: dict[str, list[Row]] = {}
        for page in pages:
            if value := key(page):
                groups.setdefault(value, []).append(page)
        distinct = (self.distinct(group) for group in groups.values() if len(group) > 1)
        return sorted((group for group in distinct if len(group) > 1), key=len, reverse=True)

    def distinct(self, pages: Iterable[Row]) -> list[Row]:
        """One of those that share a canonical URL, name each other in hreflang, or make a list."""
        found: dict[str, Row] = {}
        for page in pages:
            url = page.canonical or page.final_url or page.url
            versions = [each for _, each in self._alternates.get(page.url, ())]
            found.setdefault(first_page(min(versions) if url in versions else url), page)
        return list(found.values())

    def _is_home_again(self, row: Row) -> bool:
        """A query may leave the home page as it is, or may name a post."""
        bare = row.url.partition("?")[0]
        home = self._rows.get(bare, row)
        return is_home(bare) and (row.final_url == bare or row.text_hash == home.text_hash)

    def _sign_of_404(self, row: Row) -> str | None:
        probe = self._probes.get(str(origin_of(row.url))) if self._probes else None
        if probe and row.outcome == "redirect" and row.final_url == probe["final_url"]:
            # A site that sends every unknown URL home hides its dead links that way.
            is_same_place = row.url.rstrip("/") == (row.final_url or "").rstrip("/")
            if is_home(probe["final_url"]) and not is_same_place and row.status == probe["status"]:
                return f"Redirects to {row.final_url}, as a URL that cannot exist does"
        if row.word_count is None or "script-shell" in (row.markup or ()):
            return None
        if probe and row.url != probe["final_url"] and _is_like(row, probe):
            if row.depth != 0:  # a start page may be what the server gives for every URL
                return "The same page as for a URL that cannot exist"
        if row.word_count < _FEW_WORDS and _SAYS_NOT_FOUND.match(row.title or ""):
            return f"Its title is: {row.title}"
        return None


def _is_like(page: Row, probe: Record) -> bool:
    """An error page may quote the URL, so its text need not be quite the same."""
    if page.h1 != probe.get("h1") or not page.word_count:
        return page.content_hash == probe.get("content_hash")
    words = probe.get("word_count") or 0
    if page.title == probe.get("title") and abs(page.word_count - words) <= 3 and page.h1:
        return words < _FEW_WORDS or likeness(page.text_sketch, probe.get("text_sketch")) > 0.5
    same_text = likeness(page.text_sketch, probe.get("text_sketch")) >= ALIKE
    return same_text and page.title == probe.get("title")


def _is_mirrored(page: Row) -> bool:
    """Whether its canonical is the same path on another host, as in a preview or a built folder."""
    if indexability(page) != "canonicalised" or not page.canonical or not origin_of(page.url):
        return False
    if origin_of(page.canonical) in (None, origin_of(page.url)):
        return False
    here, there = (target_of(url).removesuffix("index.html") for url in (page.url, page.canonical))
    return is_same_url(here, there) or here != "/" and there.endswith(here)
