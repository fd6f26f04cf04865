"""Fetches sitemaps and the sitemaps that they list."""
import asyncio
from typing import Awaitable, Callable, Iterable

from ..items import Fault, FaultError, Row
from ..page.pool.parent import Pool
from ..transports.messages import Answer
from ..web.http.verdict import row_of, set_fault
from ..web.robots import Robots
from ..web.sitemap import read_sitemap
from ..web.urls import Origin, origin_of, resolve
from .robots_files import RobotsFiles

MOST_SITEMAPS = 5000
MOST_NESTED = 5
_AT_ONCE = 4
_ENDLESS = Fault("trap", f"There are over {MOST_SITEMAPS:,} sitemaps, or {MOST_NESTED} in a chain.")


class SitemapReader:
    def __init__(
        self,
        download: Callable[[str], Awaitable[Answer]],
        parsers: Pool,
        limit: int,
        may_read: Callable[[str], bool],
    ) -> None:
        self.pages: set[str] = set()
        self.failures: list[Row] = []
        self.complaints: list[str] = []
        self.met_outage = False
        self._download = download
        self._parsers = parsers
        self._limit = limit
        self._may_read = may_read
        self._seen: set[str] = set()

    async def discover(self, origin: Origin, robots_files: RobotsFiles) -> None:
        robots = await robots_files.get(origin)
        named = robots.sitemaps if isinstance(robots, Robots) else []
        urls = [url for each in named if (url := resolve(each, f"{origin}/")) and origin_of(url)]
        if urls:
            await self._read_all(urls, nesting=0)
        elif self._may_read(usual := f"{origin}/sitemap.xml") and usual not in self._seen:
            await self.read(usual, guessed=True)

    async def read(self, url: str, nesting: int = 0, guessed: bool = False) -> str:
        """Returns the URL at which it was found, after any redirects."""
        self._seen.add(url)
        answer = await self._download(url)
        row = row_of(answer.chain)
        try:
            if not row.reason:
                body = answer.exchange.body or b""
                sitemap = await self._parsers.run(read_sitemap, answer.url, body, self._limit)
                if sitemap:
                    self.pages.update(sitemap.pages)
                    await self._read_all(sitemap.sitemaps, nesting + 1)
                elif not guessed:  # it gets no row here, since it may be a page that is linked
                    self.complaints.append(f"{url} is not a sitemap.")
        except FaultError as error:
            set_fault(row, error.fault)
        if row.reason and (not guessed or row.reason == "too-large"):
            self.failures.append(row)
        if row.reason and not (guessed and row.final_status in (404, 410)):
            self.met_outage |= row.final_status is None or row.final_status >= 429
            self.complaints.append(f"The sitemap {url} could not be read. {row.detail}")
        return str(answer.url)

    async def _read_all(self, urls: Iterable[str], nesting: int) -> None:
        unread = [
            url for url in dict.fromkeys(urls) if url not in self._seen and self._may_read(url)
        ]
        room = MOST_SITEMAPS - len(self._seen) if nesting < MOST_NESTED else 0
        unread, refused = unread[: max(room, 0)], unread[max(room, 0) :]
        self._seen.update(unread)
        for start in range(0, len(unread), _AT_ONCE):
            await asyncio.gather(
                *(self.read(url, nesting) for url in unread[start : start + _AT_ONCE])
            )
        if refused:
            self.failures.append(row := Row(refused[0], final_url=refused[0]))
            set_fault(row, _ENDLESS)
            self.complaints.append(f"Some sitemaps were not read. {row.detail}")
