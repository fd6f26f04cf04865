"""What the crawls that make requests share: hosts, robots.txt, credentials and a transport."""
from functools import cached_property
from typing import TYPE_CHECKING, Iterable

from ..items import Exchange, Row
from ..storage.folder import Record
from ..transports import Transport
from ..transports.http.proxies import Proxies
from ..transports.messages import Answer, Fetch, Want
from ..visits import Kind, Visit
from ..web.http.verdict import Chain, row_of
from ..web.urls import origin_of, typed_url
from .earlier import EarlierCrawl
from .hosts.queues import Hosts
from .hosts.trouble import HostLost
from .hosts.turns import Turns
from .robots_files import RobotsFiles
from .run import Crawl
from .session import Session

if TYPE_CHECKING:
    from ..transports.http.client import HttpTransport

# What a row says of this request, even if the rest of it is an earlier crawl's.
_OF_THIS_REQUEST = "url outcome status redirects elapsed_ms fetched_at certificate_expires".split()


class FetchingCrawl(Crawl):
    has_independent_hosts = False  # so that the loss of one need not stop the others

    def configure(self) -> None:
        arguments, settings = self.arguments, self.settings
        Proxies(settings.getbool("HTTPPROXY_ENABLED"))
        self.hosts = Hosts(settings, self.download, self._wake, self.has_independent_hosts)
        self.turns = Turns()
        self.session = Session(
            arguments, settings.getdict("DEFAULT_REQUEST_HEADERS"), self.download
        )
        user_agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        self.robots_files = RobotsFiles(user_agent, self.download, self.is_outside)
        named = [*arguments.url, arguments.sitemap or "", arguments.login or ""]
        named.append(typed_url(settings["NAMED_URL"] or "") or "")
        self.named_hosts = {origin.host for origin in map(origin_of, named) if origin}
        self.earlier: EarlierCrawl | None = None
        if arguments.render != "never":
            from ..transports.browser.chromium import find_browser

            find_browser(settings)

    def join(self, record: Record) -> None:
        if self.arguments.since:
            self.earlier = EarlierCrawl(self.arguments, record)

    def want_for(self, visit: Visit) -> Want:
        raise NotImplementedError

    async def rows_from(self, answer: Answer, visit: Visit) -> Iterable[Row]:
        """The rows that this answer completes."""
        raise NotImplementedError

    def refill(self) -> None:
        """Called when no host has anything that it may send."""

    def is_outside(self, url: str) -> bool:
        return False

    def plan_hop(self, hop: Fetch) -> bool:
        """Fits the request for a redirect's target to where it leads. False rules it out."""
        hop.outside = self.is_outside(hop.url)
        return not self.arguments.excludes(hop.url)

    def under_browser(self) -> Transport:
        """The transport that gives a page's bytes."""
        return self.http

    @cached_property
    def http(self) -> "HttpTransport":
        from ..transports.http.client import HttpTransport, Network  # a folder may need no aiohttp

        arguments = self.arguments
        network = Network(
            lambda host: arguments.allow_private or host in self.named_hosts,
            arguments.resolve,
            arguments.trust,
        )
        return HttpTransport(self.settings, network, self.reader.has_title, arguments.archive)

    @cached_property
    def transport(self) -> Transport:
        transport = self.under_browser()
        if self.arguments.render == "never":
            return transport
        from .rendering import browser_transport

        return browser_transport(self, transport)

    @property
    def needs_auth(self) -> bool:
        return self.session.is_logged_in

    def waiting_for(self) -> list[str]:
        return self.hosts.waiting_for()

    def send(self, visit: Visit) -> None:
        self.hosts.push(visit, not visit.is_page and self.is_outside(visit.url))

    def request_for(self, visit: Visit) -> Fetch:
        want = self.want_for(visit)
        return Fetch(
            visit.url,
            visit=visit,
            want=want,
            method=self.arguments.method if want is Want.STATUS else "GET",
            outside=not visit.is_page and self.is_outside(visit.url),
        )

    async def download(self, request: Fetch) -> Answer:
        return await self.engine.fetch(request)

    async def row_for(self, chain: Chain, describe_last: bool = False) -> Row:
        """Before its page is read, unless that is carried over from an earlier crawl."""
        row, last = row_of(chain, describe_last), chain.exchanges[-1]
        if last.carried and (describe_last or row.url == last.url):
            fresh, row = row, await self.reader.unpack(last.carried)
            if last.method:  # else it was not asked for again, and keeps its age
                vars(row).update({name: getattr(fresh, name) for name in _OF_THIS_REQUEST})
            row.unchanged, row.in_sitemap = True, None
        elif self.earlier:
            row.unchanged = False
        return row

    async def fill(self, row: Row, exchange: Exchange, kind: Kind = Kind.PAGE) -> None:
        await self.reader.fill(row, exchange, only_anchors=kind is Kind.ANCHORS)
        if self.arguments.render != "never" and row.is_page:
            row.rendered = bool(row.rendered)

    def remember_host(self, row: Row) -> None:
        """An earlier run's row shows that its host was answering."""
        if row.outcome == "ok" and row.method and row.status == 200:
            health = self.hosts.get(row.url, self.is_outside(row.url)).health
            health.remember(row.url, row.method, Want.PAGE if row.is_page else Want.STATUS)

    def fail(self, error: BaseException, at_once: bool = True) -> None:
        can_go_on = isinstance(error, HostLost) and self.has_independent_hosts
        super().fail(error, at_once and not can_go_on)

    def stop(self) -> None:
        super().stop()
        self.hosts.close()
        self.robots_files.close()

    async def wind_up(self, finished: bool) -> None:
        await self.transport.close()
        if self.earlier:
            self.earlier.close()

    def _wake(self) -> None:
        self.engine.wake()
