"""Applies a crawl's options to the URLs that it meets."""
from enum import Enum, auto
from functools import lru_cache
from typing import Container, Iterable, Iterator

from ..arguments import Arguments
from ..items import Row
from ..web.http.verdict import landing_of
from ..web.robots import has_directive
from ..web.urls import has_other_scheme, origin_of
from .scope import Scope
from .visit import ASSETS, CLICK, DETOUR, NOW, UNLINKED, Visit


class Place(Enum):
    CRAWLED = auto()
    NOT_INCLUDED = auto()  # in scope, but `include` leaves its page out
    CHECKED = auto()  # out of scope
    LEFT_OUT = auto()


class Router:
    def __init__(self, arguments: Arguments, obey_nofollow: bool, level_by_level: bool) -> None:
        self._arguments = arguments
        self._obey_nofollow = obey_nofollow
        self._level_by_level = level_by_level
        self.scope = Scope(arguments.scope)
        self.starts = frozenset(arguments.url)
        self.listed: set[str] = set()  # by the sitemaps
        self._landings: set[str] = set()
        self.place_of = lru_cache(maxsize=16384)(self._place_of)
        self.too_deep: set[str] = set()  # unless a shorter way to them turns up
        self.met_own_site_out_of_scope = self.met_nofollow = False
        for url in arguments.url:
            self.scope.add(url)

    def add_landing(self, url: str) -> None:
        """Where a start URL lands is in scope too."""
        if url not in self._landings:
            self._landings.add(url)
            self.scope.add(url)
            self.place_of.cache_clear()

    def seeds(self) -> list[Visit]:
        seeds = [self._page(url, 0, None) for url in self._arguments.url]
        for url in sorted(self.listed - self.starts):
            place = self.place_of(url)
            if self.starts and place is Place.CRAWLED:
                seeds.append(Visit(url, level=UNLINKED, stage=UNLINKED))
            elif place is Place.CRAWLED:
                seeds.append(self._page(url, 0, None))
            elif place is Place.CHECKED and not self.starts:
                seeds.append(Visit(url, is_page=False))
        return seeds

    def visits_from(self, visit: Visit, row: Row, finished: Container[str]) -> Iterator[Visit]:
        """What a row leads to, less the URLs that are finished with."""
        if row.redirects:
            yield from self._landing(visit, row)
        if not row.is_page:
            return
        level = visit.level - visit.level % CLICK + CLICK
        too_deep = not self._within_depth(level)
        for url, is_asset in self._references(row, finished):
            place = self.place_of(url)
            if place is Place.CHECKED:
                yield Visit(url, False, level, row.url)
            elif place is Place.LEFT_OUT:
                continue
            elif is_asset:
                if self._arguments.check != "none":
                    yield Visit(url, False, level, row.url, ASSETS)
            elif place is Place.CRAWLED:
                if too_deep:
                    self.too_deep.add(url)
                else:
                    yield self._page(url, level, row.url)

    def _references(self, row: Row, finished: Container[str]) -> Iterable[tuple[str, bool]]:
        nofollow = self._obey_nofollow and row.robots and has_directive(row.robots, "nofollow")
        self.met_nofollow |= bool(nofollow)
        links = () if nofollow else row.links or ()
        found = {
            (link["url"], link["kind"] == "asset"): None
            for link in links
            if link["url"] not in finished
        }
        others = [image["url"] for image in row.images or ()]
        if row.canonical and not nofollow:
            others.append(row.canonical)  # the report says whether it leads anywhere
        return [*found, *((url, True) for url in others if url not in finished)]

    def _landing(self, visit: Visit, row: Row) -> Iterator[Visit]:
        target = landing_of(row)
        if target is None or self.place_of(target) is not Place.CRAWLED:
            return
        if visit.is_page:
            yield self._page(target, visit.level | 1, row.url)
        else:
            as_page = visit.stage != ASSETS and self._within_depth(visit.level)
            yield Visit(target, as_page, visit.level | 1, row.url, DETOUR if as_page else ASSETS)

    def _within_depth(self, level: int) -> bool:
        """What only a sitemap leads to is within no number of clicks."""
        return self._arguments.depth is None or level // CLICK <= self._arguments.depth

    def _page(self, url: str, level: int, referrer: str | None) -> Visit:
        return Visit(url, True, level, referrer, level + 1 if self._level_by_level else NOW)

    def _place_of(self, url: str) -> Place:
        check, include = self._arguments.check, self._arguments.include
        if has_other_scheme(url) or self._arguments.excludes(url):
            return Place.LEFT_OUT
        if url in self.scope:
            named = url in self.starts or url in self._landings
            return (
                Place.CRAWLED if named or not include or include.search(url) else Place.NOT_INCLUDED
            )
        self.met_own_site_out_of_scope |= self.scope.is_internal(url)
        # An invalid link is a fault of the site's own, and costs no request.
        at_home = origin_of(url) is None or self.scope.is_internal(url)
        return (
            Place.CHECKED if check == "all" or (check == "internal" and at_home) else Place.LEFT_OUT
        )
