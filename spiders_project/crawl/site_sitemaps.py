"""The step before a site crawl: find its sitemaps, and tell the router what they list."""
import asyncio
from typing import Iterable

from ..errors import UserError
from ..items import Row
from ..spiders.fetching import FetchingSpider
from ..transports.limits import sitemap_limit
from ..transports.messages import Want
from ..web.http.verdict import landing_of, row_of
from ..web.urls import host_name, origin_of
from .router import Router
from .sitemaps import SitemapReader


class SiteSitemaps:
    def __init__(self, spider: FetchingSpider, router: Router) -> None:
        self._spider, self._arguments, self._router = spider, spider.arguments, router
        self._reader = SitemapReader(
            spider.download, spider.parsers, sitemap_limit(spider.settings), self._may_read
        )

    async def read(self, sitemap: str) -> list[Row]:
        """Returns the rows of those that failed."""
        reader, starts = self._reader, self._arguments.url
        if sitemap == "auto":
            await self._discover(starts)
        else:
            landing = await reader.read(sitemap)
            for url in () if starts else (sitemap, landing):
                self._router.add_landing(f"{origin_of(url)}/")
        if not reader.pages or not all(url in self._router.scope for url in reader.pages):
            landings = await self._land(starts)  # the site may have moved
            if sitemap == "auto":
                await self._discover(landings)
        self._record_size()
        self._router.listed = reader.pages
        self._spider.notes += self._notes()
        return reader.failures

    async def _discover(self, urls: Iterable[str]) -> None:
        origins, robots_files = filter(None, set(map(origin_of, urls))), self._spider.robots_files
        await asyncio.gather(*(self._reader.discover(origin, robots_files) for origin in origins))

    async def _land(self, starts: Iterable[str]) -> list[str]:
        answers = await asyncio.gather(
            *(self._spider.download(url, Want.STATUS, self._arguments.method) for url in starts)
        )
        landings = [url for answer in answers if (url := landing_of(row_of(answer.chain)))]
        for landing in landings:
            self._router.add_landing(landing)
        return landings

    def _may_read(self, sitemap: str) -> bool:
        arguments = self._arguments
        allowed = arguments.check == "all" or not self._spider.is_outside(sitemap)
        named = host_name(sitemap) == host_name(arguments.sitemap or "")
        return (allowed or named) and not arguments.excludes(sitemap)

    def _record_size(self) -> None:
        """A resumed crawl must not finish without the pages of a sitemap that is down just now."""
        reader = self._reader
        if folder := self._spider.folder:
            if reader.met_outage and len(reader.pages) < folder.record.get("sitemap_urls", 0):
                raise UserError(f"{reader.complaints[0]} Resume when it answers again.")
            folder.record["sitemap_urls"] = len(reader.pages)
            folder.write_record()

    def _notes(self) -> list[str]:
        pages, notes = self._reader.pages, self._reader.complaints[:3]
        if not pages:
            return notes or ["No sitemap with any URL in it was found."]
        if not any(url in self._router.scope for url in pages):
            notes.append(f"The sitemap lists only URLs out of scope, such as {min(pages)}")
        return notes
