"""Applies a crawl's options to the URLs that it meets."""
import re
from enum import Enum, auto
from functools import lru_cache
from typing import Container, Iterator

from ..arguments import Arguments
from ..items import Row
from ..transports.folder import SiteFolder
from ..visits import START, UNLINKED, Distance, Kind, Stage, Visit
from ..web.http.verdict import redirect_target
from ..web.robots import has_directive
from ..web.urls import has_other_scheme, origin_of
from .scope import Scope

_STYLESHEET = re.compile(r"[^?]*\.css(?:\?|$)", re.I)
# Cloudflare's script turns these into mail addresses. Requested as they stand, they give 404.
_DISGUISED_MAIL = "/cdn-cgi/l/email-protection"
_REMEMBERED_URLS = 16384

_Use = tuple[Distance, str]  # of an asset, by the page at that URL


class Place(Enum):
    CRAWLED = auto()
    NOT_INCLUDED = auto()  # in scope, but `include` leaves its page out
    CHECKED = auto()  # out of scope
    LEFT_OUT = auto()


class Router:
    def __init__(
        self, arguments: Arguments, obey_nofollow: bool, in_order: bool, folder: SiteFolder | None
    ) -> None:
        """With `in_order`, all the pages at one distance are done before the next begins."""
        self._arguments = arguments
        self._obey_nofollow = obey_nofollow
        self._page_stage = Stage.PAGES if in_order else Stage.NOW
        self._only_starts = bool(folder and folder.documents)
        self.scope = Scope(arguments.scope, folder.serves if folder else None)
        urls = folder.page_urls() if folder else arguments.url
        self.starts = dict.fromkeys(url for url in urls if not arguments.excludes(url))
        self.starts_may_redirect = folder is None
        self.listed: set[str] = set()  # by the sitemaps
        self._start_targets: set[str] = set()
        self.place_of = lru_cache(maxsize=_REMEMBERED_URLS)(self._place_of)
        self._nearest_use: dict[str, _Use] = {}
        self.too_deep: set[str] = set()  # unless a shorter way to them turns up
        self.met_own_site_out_of_scope = False
        self.nofollow_pages: set[str] = set()
        for url in [folder.url] if folder else arguments.url:
            self.scope.add(url)

    def add_start_target(self, url: str) -> None:
        """Where a start URL redirects is in scope too."""
        if url not in self._start_targets:
            self._start_targets.add(url)
            self.scope.add(url)
            self.place_of.cache_clear()
            self._nearest_use.clear()

    def seeds(self) -> list[Visit]:
        seeds = [self._page(url, START, None) for url in self.starts]
        for url in sorted(self.listed - self.starts.keys()):
            place = self.place_of(url)
            if self.starts and place is Place.CRAWLED:
                seeds.append(Visit(url, distance=UNLINKED, stage=Stage.PAGES))
            elif place is Place.CRAWLED:
                seeds.append(self._page(url, START, None))
            elif place is Place.CHECKED and not self.starts:
                seeds.append(Visit(url, Kind.STATUS))
        return seeds

    def visits_from(self, visit: Visit, row: Row, finished: Container[str]) -> Iterator[Visit]:
        """What a row leads to, less the URLs that are finished with."""
        if row.redirects:
            yield from self._after_redirect(visit, row)
        pages, assets, images, alternates, with_fragments = row.references()
        if row.canonical:
            assets = [*assets, row.canonical]  # the report says whether it leads anywhere
        if row.robots and self._obey_nofollow and has_directive(row.robots, "nofollow"):
            self.nofollow_pages.update([row.url] if pages or assets else ())
            pages = assets = alternates = []
        distance, place_of = visit.distance.after_click(), self.place_of
        too_deep = not self._within_depth(distance)
        for url in [url for url in pages if url not in finished]:
            place = place_of(url)
            if place is Place.CHECKED:
                yield self._check(url, distance, row.url, url in with_fragments)
            elif place is Place.CRAWLED and too_deep:
                self.too_deep.add(url)
            elif place is Place.CRAWLED:
                yield Visit(url, Kind.PAGE, distance, row.url, self._page_stage)
        for url in self._nearest_so_far([*assets, *images], (distance, row.url)):
            if url not in finished:
                yield from self._asset(url, distance, row.url)
        for url in [url for url in alternates if url not in finished]:
            if place_of(url) is Place.CRAWLED and self._within_depth(UNLINKED):
                yield Visit(url, Kind.PAGE, UNLINKED, row.url, Stage.PAGES)
            else:
                yield from self._asset(url, UNLINKED, row.url)

    def _nearest_so_far(self, assets: list[str], use: _Use) -> list[str]:
        """Every page names the same assets, and only the nearest use of each counts."""
        nearest = self._nearest_use
        if len(nearest) > _REMEMBERED_URLS:
            nearest.clear()
        assets = [url for url in assets if not nearest.get(url, use) < use]
        nearest.update(dict.fromkeys(assets, use))
        return assets

    def _asset(self, url: str, distance: Distance, referrer: str) -> Iterator[Visit]:
        place = self.place_of(url)
        if place is Place.CHECKED:
            yield self._check(url, distance, referrer, has_fragment=False)
        elif place is Place.LEFT_OUT or self._arguments.check == "none":
            return
        elif _STYLESHEET.match(url):
            yield Visit(url, Kind.STYLESHEET, distance, referrer, Stage.STYLESHEETS)
        else:
            yield Visit(url, Kind.STATUS, distance, referrer, Stage.ASSETS)

    def _check(self, url: str, distance: Distance, referrer: str, has_fragment: bool) -> Visit:
        """For a URL out of scope."""
        if _STYLESHEET.match(url):
            return Visit(url, Kind.STYLESHEET, distance, referrer, Stage.STYLESHEETS)
        whose = self._arguments.fragments
        if whose == "none" or (whose == "internal" and not self.scope.is_internal(url)):
            return Visit(url, Kind.STATUS, distance, referrer)
        if has_fragment:
            return Visit(url, Kind.ANCHORS, distance, referrer, Stage.STYLESHEETS)
        # A later page may link to it with a fragment.
        return Visit(url, Kind.STATUS, distance, referrer, Stage.ASSETS)

    def _after_redirect(self, visit: Visit, row: Row) -> Iterator[Visit]:
        target, distance = redirect_target(row), visit.distance.after_redirect()
        if target is None or self.place_of(target) is not Place.CRAWLED:
            return
        was_link = self.place_of(visit.url) is Place.CHECKED and visit.kind is not Kind.STYLESHEET
        if visit.is_page:
            yield self._page(target, distance, row.url)
        elif was_link and self._within_depth(distance):
            yield Visit(target, Kind.PAGE, distance, row.url, Stage.DETOUR)
        else:
            yield Visit(target, visit.kind, distance, row.url, Stage.ASSETS)

    def _within_depth(self, distance: Distance) -> bool:
        """What no clicks lead to is within no number of them."""
        most = self._arguments.depth
        return most is None or (not distance.unlinked and distance.clicks <= most)

    def _page(self, url: str, distance: Distance, referrer: str | None) -> Visit:
        return Visit(url, Kind.PAGE, distance, referrer, self._page_stage)

    def _place_of(self, url: str) -> Place:
        check, include = self._arguments.check, self._arguments.include
        if has_other_scheme(url) or self._arguments.excludes(url) or _DISGUISED_MAIL in url:
            return Place.LEFT_OUT
        is_named = url in self.starts or url in self._start_targets
        if is_named or (url in self.scope and not self._only_starts):
            is_included = is_named or not include or include.search(url)
            return Place.CRAWLED if is_included else Place.NOT_INCLUDED
        is_internal = self.scope.is_internal(url)
        self.met_own_site_out_of_scope |= is_internal
        # An invalid link is a fault of the site's own, and costs no request.
        at_home = is_internal or origin_of(url) is None
        is_checked = check == "all" or (check == "internal" and at_home)
        return Place.CHECKED if is_checked else Place.LEFT_OUT
