"""Sends one request with aiohttp, and reads as much of the answer as is wanted."""
import asyncio
import errno
import ssl
import time
from functools import cached_property
from typing import Awaitable, Callable, cast
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore

import aiohttp
from async_timeout import timeout
from scrapy.settings import Settings
from yarl import URL

from ...items import Exchange, Fault, FaultError, now
from ...web import robots
from ...web.http.body import Body
from ...web.http.compression import OFFERED
from ...web.http.media import content_length, may_be_page
from ...web.urls import Origin, target_of
from ..limits import page_limit, sitemap_limit
from ..messages import Fetch, Want
from .addresses import Addresses
from .lenient import Connector, Reply, StaleConnection

_IDLE_SECONDS = 5


class Client:
    def __init__(
        self,
        settings: Settings,
        may_be_private: Callable[[str], bool],
        is_settled: Callable[[Exchange], Awaitable[bool]],
        trust: str | None,
        keep_wire: bool,
    ) -> None:
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT") or None
        self._limits = {
            Want.PAGE: page_limit(settings),
            Want.TITLE: page_limit(settings),
            Want.SITEMAP: sitemap_limit(settings),
            Want.ROBOTS: sitemap_limit(settings),
        }
        self._headers = {
            "User-Agent": settings["USER_AGENT"] or "",
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": OFFERED if settings.getbool("COMPRESSION_ENABLED") else "identity",
        }
        self._proxies = getproxies_environment() if settings.getbool("HTTPPROXY_ENABLED") else {}
        proxy_hosts = {
            _proxy_url(self._proxies.get(scheme, "")).host for scheme in ("http", "https")
        }
        self._addresses = Addresses(may_be_private, proxy_hosts)
        self._is_settled = is_settled
        self._trust = trust
        self._keep_wire = keep_wire

    async def exchange(self, request: Fetch) -> Exchange:
        exchange = Exchange(request.url, request.method, fetched_at=now())
        started = time.monotonic()
        try:
            async with timeout(self._timeout):
                await self._send(request, exchange)
        except FaultError as error:
            exchange.fault = error.fault
            if error.fault.reason == "private-address":
                exchange.method = None
                return exchange
        except (aiohttp.ClientError, OSError, asyncio.TimeoutError) as error:
            exchange.fault = self._fault_of(error, exchange)
        exchange.elapsed_ms = round((time.monotonic() - started) * 1000)
        return exchange

    async def close(self) -> None:
        await self._session.close()
        await self._addresses.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=Connector(
                limit=0,
                resolver=self._addresses,
                use_dns_cache=False,
                keepalive_timeout=_IDLE_SECONDS,
            ),
            headers=self._headers,
            response_class=Reply,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if self._trust:
            context.load_verify_locations(self._trust)
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the server's own will do
        return context

    async def _send(self, request: Fetch, exchange: Exchange) -> None:
        origin = cast(Origin, request.origin)
        proxy = self._proxy_for(origin)
        await self._addresses.check(origin.host, via_proxy=proxy is not None)
        # The query rides in the path, where yarl leaves it alone.
        url = URL.build(
            scheme=origin.scheme,
            authority=origin.authority,
            path=target_of(request.url),
            encoded=True,
        )
        while True:
            try:
                reply = await self._session.request(
                    request.method,
                    url,
                    headers=request.headers.to_unicode_dict() if request.headers else None,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=self._tls if origin.scheme == "https" else None,
                )
                break
            except StaleConnection:
                continue
        assert isinstance(reply, Reply)
        try:
            exchange.status, exchange.head, exchange.headers = (
                reply.status,
                reply.head,
                reply.fields,
            )
            await self._read(reply, request.want, exchange)
        finally:
            reply.close()

    async def _read(self, reply: Reply, want: Want, exchange: Exchange) -> None:
        is_page = want is Want.PAGE or want is Want.TITLE
        if want is Want.STATUS or not (may_be_page(exchange) if is_page else reply.status < 300):
            if self._keep_wire and reply.content.is_eof():
                exchange.wire = reply.content.read_nowait()
            return
        body = Body(exchange, self._limits[want], pages_only=is_page)
        wire = []
        next_check = 0
        while body.wanted and (data := await reply.content.readany()):
            body.add(data)
            if self._keep_wire:
                wire.append(data)
            if not body.wanted or reply.content.is_eof():
                continue
            if want is Want.PAGE:
                body.expect(content_length(exchange))
            elif want is Want.ROBOTS and body.size >= robots.MAX_BYTES:
                exchange.partial = True
            elif want is Want.TITLE and body.size >= next_check:
                next_check = body.size * 3 // 2
                exchange.partial = await self._is_settled(_so_far(exchange, body))
            if exchange.partial:
                break
        exchange.body = body.so_far() if exchange.partial else body.finish()
        exchange.wire = b"".join(wire)

    def _proxy_for(self, origin: Origin) -> URL | None:
        proxy = self._proxies.get(origin.scheme)
        if not proxy or proxy_bypass_environment(origin.authority, self._proxies):
            return None
        return _proxy_url(proxy)

    def _fault_of(self, error: Exception, exchange: Exchange) -> Fault:
        if isinstance(error, asyncio.TimeoutError) or getattr(error, "errno", 0) == errno.ETIMEDOUT:
            what = "The body did not end" if exchange.status else "No answer came"
            return Fault("timeout", f"{what} within {self._timeout or 0:g} s.")
        if exchange.status:
            return Fault("truncated", "The connection closed before the end of the body.")
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            cause = getattr(error.certificate_error, "verify_message", error.certificate_error)
            return Fault("tls", f"The certificate is not trusted: {str(cause).rstrip('.')}.")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return Fault("refused", f"The proxy refused the connection with {error.status}.")
        if isinstance(error, aiohttp.ClientConnectorError):
            cause = error.os_error
            if isinstance(cause, (ssl.SSLError, ConnectionResetError, ConnectionAbortedError)):
                if exchange.url.startswith("https:"):
                    return Fault("tls", f"The TLS handshake failed ({cause or 'closed'}).")
            place = "proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else "server"
            return Fault("refused", f"The {place} could not be reached ({cause.strerror}).")
        return Fault("protocol", "The connection closed without an answer.")


def _so_far(exchange: Exchange, body: Body) -> Exchange:
    return Exchange(exchange.url, headers=exchange.headers, body=body.so_far(), partial=True)


def _proxy_url(written: str) -> URL:
    return URL(written if "://" in written else f"http://{written}")
