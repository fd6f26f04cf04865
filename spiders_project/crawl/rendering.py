"""Joins the browser to a crawl, so that its requests meet every guard that the crawl's own do."""
import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from ..items import Exchange
from ..transports import Transport
from ..transports.browser.transport import BrowserTransport
from ..transports.messages import Fetch
from ..web.http.cookies import CookieJar
from ..web.urls import origin_of
from .run import Stopped

if TYPE_CHECKING:
    from ..transports.browser.tab import Subrequest
    from .fetching import FetchingCrawl

_CACHED_BYTES = 64 * 1024**2
_THE_CRAWLS_OWN = ("accept-encoding", "user-agent", "host", "content-length", "connection")


def browser_transport(crawl: "FetchingCrawl", inner: Transport) -> Transport:
    async def needs_scripts(exchange: Exchange) -> bool:
        return crawl.arguments.render == "always" or await crawl.reader.needs_scripts(exchange)

    def before_rendering(request: Fetch, exchange: Exchange) -> Exchange:
        crawl.hosts.of(request).health.on_wire.discard(request)
        return _with_cookies(exchange, crawl.session.jar if has_cookies else CookieJar())

    has_cookies = crawl.settings.getbool("COOKIES_ENABLED")
    limited = _WithinConnections(inner, crawl)
    return BrowserTransport(
        limited, crawl.settings, needs_scripts, _Subrequests(crawl).fetch, before_rendering
    )


class _WithinConnections:
    """The browser's requests skip the hosts' queues, which would otherwise keep this limit."""

    def __init__(self, inner: Transport, crawl: "FetchingCrawl") -> None:
        self._inner, self._hosts = inner, crawl.hosts
        self._connections: dict[str, asyncio.Semaphore] = {}

    async def exchange(self, request: Fetch) -> Exchange:
        host = self._hosts.of(request)
        if host.name not in self._connections:
            self._connections[host.name] = asyncio.Semaphore(host.pace.most_connections)
        async with self._connections[host.name]:
            return await self._inner.exchange(request)

    async def close(self) -> None:
        await self._inner.close()


class _Subrequests:
    def __init__(self, crawl: "FetchingCrawl") -> None:
        self._crawl = crawl
        self._static: dict[str, asyncio.Future[Exchange]] = {}
        self._size = 0

    async def fetch(self, request: "Subrequest") -> Exchange:
        """One that is refused comes back with no status."""
        if not request.is_static or request.method != "GET":
            return await self._download(request)
        if request.url not in self._static:
            self._static[request.url] = asyncio.ensure_future(self._download_static(request))
        return await asyncio.shield(self._static[request.url])

    async def _download_static(self, request: "Subrequest") -> Exchange:
        exchange = await self._download(request)
        self._size += len(exchange.body or b"") + 1000
        if self._size > _CACHED_BYTES:
            self._static, self._size = {}, 0
        if exchange.status != 200:
            self._static.pop(request.url, None)
            return exchange
        headers = {
            k: v for k, v in exchange.headers.items() if k not in ("set-cookie", "vary", "pragma")
        }
        return replace(exchange, headers={**headers, "cache-control": ["max-age=86400"]})

    async def _download(self, request: "Subrequest") -> Exchange:
        crawl, url = self._crawl, request.url
        outside = crawl.is_outside(url)
        is_ruled_out = crawl.arguments.excludes(url) or (outside and crawl.arguments.check != "all")
        if origin_of(url) is None or is_ruled_out or crawl.session.is_unsafe(url):
            return Exchange(url)
        headers = {k: v for k, v in request.headers.items() if k.lower() not in _THE_CRAWLS_OWN}
        # The browser follows redirects itself, so each hop comes back here.
        meta = {"dont_redirect": True, "dont_retry": outside or request.method != "GET"}
        fetch = Fetch(
            url,
            outside=outside,
            method=request.method,
            headers=headers,
            body=request.body,
            meta=meta,
        )
        try:
            return (await crawl.download(fetch)).exchange
        except asyncio.CancelledError:  # its page is done, as with a long poll
            if fetch in crawl.hosts.of(fetch).health.on_wire:
                crawl.engine.abandon(fetch)
            raise
        except Stopped:
            return Exchange(url)


def _with_cookies(document: Exchange, jar: CookieJar) -> Exchange:
    """Its scripts get the cookies that they could read. The others stay in the crawl's jar."""
    jar.take_from(document)
    readable = [each for each in jar.cookies_for(document.url) if not each.http_only]
    lines = [f"{bytes(each).decode('latin-1')}; Path={each.path}" for each in readable]
    return replace(document, headers={**document.headers, "set-cookie": lines})
