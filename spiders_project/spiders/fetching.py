"""What the spiders that use the network share with the scheduler and the middlewares."""
from typing import Any

from scrapy.utils.defer import deferred_to_future

from ..crawl.hosts.queues import Hosts
from ..crawl.hosts.turns import LocalTurns, Turns
from ..crawl.robots_files import RobotsFiles
from ..crawl.visit import Visit
from ..engine.components import FETCH_COMPONENTS
from ..engine.preflight import check_proxies
from ..items import Exchange
from ..page.extraction import Document
from ..page.reading import has_title_and_description
from ..transports.messages import Answer, Fetch, Want
from ..web.urls import Origin, origin_of
from .base import RowSpider


class FetchingSpider(RowSpider):
    custom_settings: dict[str, Any] = FETCH_COMPONENTS

    def configure(self) -> None:
        check_proxies()
        settings = self.settings
        self.hosts = Hosts(
            settings.getint("CONCURRENT_REQUESTS"),
            settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            settings.getint("CONCURRENT_REQUESTS_PER_OUTSIDE_HOST"),
            self.wake,
        )
        self.turns: Turns = LocalTurns()
        user_agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        self.robots_files = RobotsFiles(user_agent, self.download)
        sitemap = [self.arguments.sitemap] if self.arguments.sitemap else []
        named = self.arguments.url or sitemap
        self.start_origins: set[Origin] = set(filter(None, map(origin_of, named)))
        origins = filter(None, map(origin_of, [*self.arguments.url, *sitemap]))
        self._named_hosts = {origin.host for origin in origins}

    def want_for(self, visit: Visit) -> Want:
        raise NotImplementedError

    async def parse(self, response: Answer) -> None:
        raise NotImplementedError

    def refill(self) -> None:
        """Called when no host has anything that it may send."""

    def is_outside(self, url: str) -> bool:
        return False

    def plan_hop(self, hop: Fetch) -> Fetch | None:
        """The request for a redirect's target, or None if the options rule it out."""
        return None if self.arguments.excludes(hop.url) else hop

    def may_be_private(self, host: str) -> bool:
        return self.arguments.allow_private or host in self._named_hosts

    def send(self, visit: Visit) -> None:
        self.hosts.push(visit, not visit.is_page and self.is_outside(visit.url))

    def request_for(self, visit: Visit) -> Fetch:
        want = self.want_for(visit)
        return Fetch(
            visit.url,
            self.parse,
            visit=visit,
            want=want,
            method=self.arguments.method if want is Want.STATUS else "GET",
            outside=not visit.is_page and self.is_outside(visit.url),
        )

    async def download(self, url: str, want: Want, method: str = "GET") -> Answer:
        """Fetches a file that gets no row, through all the middlewares."""
        visit = Visit(url, is_page=False)
        request = Fetch(url, visit=visit, want=want, method=method, outside=self.is_outside(url))
        answer: Answer = await deferred_to_future(self.crawler.engine.download(request))
        return answer

    async def is_settled(self, exchange: Exchange) -> bool:
        return await self.parsers.run(
            has_title_and_description, Document.of(exchange), self.options
        )
