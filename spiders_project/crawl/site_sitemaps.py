"""The step before a site crawl: find its sitemaps, and tell the router what they list."""
import asyncio
from typing import Iterable

from ..errors import UserError
from ..items import Row
from ..transports.limits import sitemap_limit
from ..transports.messages import Answer, Fetch, Want
from ..web.http.verdict import redirect_target, row_of
from ..web.parameters import without_parameters
from ..web.urls import host_name, origin_of
from .fetching import FetchingCrawl
from .router import Router
from .sitemaps import SitemapReader


class SiteSitemaps:
    def __init__(self, crawl: FetchingCrawl, router: Router) -> None:
        self._crawl, self._arguments, self._router = crawl, crawl.arguments, router
        limit = sitemap_limit(crawl.settings)
        self._reader = SitemapReader(self._download, crawl.reader.pool, limit, self._may_read)

    async def read(self, sitemap: str, starts: Iterable[str]) -> list[Row]:
        """Returns the rows of those that failed."""
        reader, starts = self._reader, list(starts)
        if sitemap == "auto":
            await self._discover(starts)
        else:
            found_at = await reader.read(sitemap)
            for url in () if starts else (sitemap, found_at):
                self._router.add_start_target(f"{origin_of(url)}/")
        if not reader.pages or not all(url in self._router.scope for url in reader.pages):
            targets = await self._follow_redirects(starts)  # the site may have moved
            if sitemap == "auto":
                await self._discover(targets)
        self._record_size()
        bare = without_parameters(reader.pages, self._arguments.ignore_params)
        self._router.listed = {bare.get(url, url) for url in reader.pages} if bare else reader.pages
        self._crawl.result.notes += self._notes()
        return reader.failures

    async def _download(self, url: str, want: Want = Want.SITEMAP) -> Answer:
        outside = self._crawl.is_outside(url) and host_name(url) != self._named_host
        return await self._crawl.download(Fetch(url, want=want, outside=outside))

    @property
    def _named_host(self) -> str:
        return host_name(self._arguments.sitemap or "")

    async def _discover(self, urls: Iterable[str]) -> None:
        origins, robots_files = filter(None, set(map(origin_of, urls))), self._crawl.robots_files
        await asyncio.gather(*(self._reader.discover(origin, robots_files) for origin in origins))

    async def _follow_redirects(self, starts: Iterable[str]) -> list[str]:
        answers = await asyncio.gather(*(self._download(url, Want.STATUS) for url in starts))
        targets = [url for answer in answers if (url := redirect_target(row_of(answer.chain)))]
        for target in targets:
            self._router.add_start_target(target)
        return targets

    def _may_read(self, sitemap: str) -> bool:
        arguments = self._arguments
        allowed = arguments.check == "all" or not self._crawl.is_outside(sitemap)
        return (allowed or host_name(sitemap) == self._named_host) and not arguments.excludes(
            sitemap
        )

    def _record_size(self) -> None:
        """A resumed crawl must not finish without the pages of a sitemap that is down just now."""
        reader = self._reader
        if folder := self._crawl.output.folder:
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
