"""Sends one request, and reads as much of the answer as is wanted."""
import asyncio
import math
import ssl
import time
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from typing import Callable, Iterator, NamedTuple, cast

import aiohttp
from aiohttp.connector import Connection
from async_timeout import Timeout, timeout
from scrapy.settings import Settings
from yarl import URL

from ...errors import UserError
from ...items import Exchange, FaultError, now
from ...web import robots
from ...web.http.compression import OFFERED
from ...web.http.media import content_length, leads_nowhere
from ...web.http.replies import Reply
from ...web.urls import Origin, resolve
from ..messages import Fetch, Want
from ..receiving import HasTitle, Receiver
from .addresses import Addresses
from .connections import Channel, Connector, StaleConnection
from .faults import CUT_SHORT, fault_of
from .machine import MachineTrouble, StallWatch
from .proxies import Proxies, proxy_url
from .requests import proxy_authorization, request_bytes
from .tls import Trust

# Told of the head, and then of each piece of the body. Returns True to stop the download.
Watcher = Callable[[Fetch, Exchange, bytes | None], bool]

STEADY_BYTES_A_SECOND = 20_000
_SECONDS_AFTER_STREAM = 1.0
_MACHINE_PATIENCE = 30.0
_MOST_STALLS = 3


class Network(NamedTuple):
    """What a crawl's arguments say about reaching hosts."""

    may_be_private: Callable[[str], bool]
    resolve: tuple[str, ...] = ()
    trust: str | None = None


class HttpTransport:
    def __init__(
        self, settings: Settings, network: Network, has_title: HasTitle, keep_wire: bool
    ) -> None:
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT") or math.inf
        self._patience = min(_MACHINE_PATIENCE, settings.getfloat("HOST_PATIENCE"))
        self._receiver = Receiver(settings)
        encodings = OFFERED if settings.getbool("COMPRESSION_ENABLED") else "identity"
        self._headers = (
            (b"User-Agent", (settings["USER_AGENT"] or "").encode()),
            (b"Accept", b"text/html,application/xhtml+xml,*/*;q=0.8"),
            (b"Accept-Encoding", encodings.encode()),
        )
        self._proxies = Proxies(settings.getbool("HTTPPROXY_ENABLED"))
        self._addresses = Addresses(network.may_be_private, network.resolve, self._timeout)
        self._trust = Trust(network.trust)
        self._has_title = has_title
        self._keep_wire = keep_wire
        self._stalls = StallWatch()
        self.watcher: Watcher | None = None

    async def exchange(self, request: Fetch) -> Exchange:
        waited, stalls = 0.0, 0
        while True:
            started = time.monotonic()
            try:
                exchange = await self._attempt(request)
            except MachineTrouble as trouble:
                if waited >= self._patience:
                    raise UserError(f"This machine cannot make requests: {trouble}.") from None
                pause = min(0.05 + waited, 1.0)
                waited += pause
                await asyncio.sleep(pause)
                continue
            if exchange.fault and stalls < _MOST_STALLS and self._stalls.has_stalled_since(started):
                stalls += 1
                continue
            if exchange.method:
                exchange.elapsed_ms = round((time.monotonic() - started) * 1000)
            return exchange

    async def close(self) -> None:
        self._stalls.close()
        if "_connector" in vars(self):
            await self._connector.close()
        await self._addresses.close()

    @cached_property
    def _connector(self) -> Connector:
        return Connector(self._addresses)

    async def _attempt(self, request: Fetch) -> Exchange:
        exchange = Exchange(request.url, request.method, fetched_at=now())
        seconds = request.option("download_timeout") or self._timeout
        try:
            async with timeout(None if seconds == math.inf else seconds) as timer:
                await self._send(request, exchange, _Deadline(timer, seconds))
        except FaultError as error:
            exchange.fault = error.fault
            if error.fault.reason == "private-address":
                exchange.method = None
        except (aiohttp.ClientError, OSError, asyncio.TimeoutError) as error:
            exchange.fault = fault_of(error, exchange, seconds)
        return exchange

    async def _send(self, request: Fetch, exchange: Exchange, deadline: "_Deadline") -> None:
        origin = cast(Origin, request.origin)
        proxy = self._proxy_for(request, origin)
        await self._addresses.check(origin.host, via_proxy=proxy is not None)
        proxy_auth = proxy_authorization(request, proxy) if proxy else None
        message = request_bytes(request, self._headers, proxy is not None, proxy_auth)
        while True:
            connection, channel = await self._connect(origin, proxy, proxy_auth)
            try:
                reply = await channel.ask(message, request.method == "HEAD")
                exchange.status, exchange.head = reply.status, reply.head
                exchange.headers = reply.headers
                exchange.certificate_expires = channel.certificate_expires
                return await self._read(channel, reply, request, exchange, deadline)
            except StaleConnection:
                continue
            finally:
                connection.release()

    async def _connect(
        self, origin: Origin, proxy: URL | None, proxy_auth: bytes | None
    ) -> tuple[Connection, Channel]:
        connect = partial(self._connector.open, origin, proxy=proxy, proxy_auth=proxy_auth)
        if origin.scheme == "http":
            return await connect(None)

        async def get_certificate(unverified: ssl.SSLContext) -> bytes:
            """Connects, and sends nothing."""
            connection, channel = await connect(unverified)
            with closing(connection):
                assert channel.transport is not None
                return bytes(channel.transport.get_extra_info("ssl_object").getpeercert(True))

        for may_complete in True, False:
            try:
                return await connect(self._trust.context_for(origin.host))
            except ssl.CertificateError as error:
                cause = getattr(error, "certificate_error", error)
                if not may_complete or not await self._trust.complete_chain(
                    origin.host, cause, get_certificate, self._download
                ):
                    break
        raise cause

    async def _read(
        self,
        channel: Channel,
        reply: Reply,
        request: Fetch,
        exchange: Exchange,
        deadline: "_Deadline",
    ) -> None:
        want, watcher = request.want, self.watcher
        body = self._receiver.body_for(request, exchange)
        if body is None or (watcher and watcher(request, exchange, None)):
            if leads_nowhere(exchange) and request.method == "GET":
                exchange.body = None if await channel.read_body() else b""
            elif self._keep_wire and reply.has_ended:
                exchange.wire = b"".join(reply.pieces)
            return
        wire = []
        next_check = 0
        while body.wanted and not exchange.partial and (reply.pieces or not reply.has_ended):
            data = await (_rest_of(channel) if body.is_complete_stream else channel.read_body())
            if not data:
                break
            body.add(data)
            if self._keep_wire:
                wire.append(data)
            if watcher and watcher(request, exchange, data):
                exchange.partial = True
            if exchange.partial or not body.wanted or reply.has_ended:
                continue
            deadline.extend(len(data))
            if want is Want.ROBOTS:
                exchange.partial = body.size >= robots.MAX_BYTES
            elif want is not Want.TITLE:
                body.expect(content_length(exchange))
            elif body.size >= next_check:
                next_check = body.size * 3 // 2
                start = Exchange(exchange.url, headers=exchange.headers, body=body.so_far())
                start.partial = True
                with deadline.paused():
                    exchange.partial = await self._has_title(start)
        if reply.was_cut and body.wanted and not (exchange.partial or body.is_complete_stream):
            raise FaultError(*CUT_SHORT)
        exchange.body = body.so_far() if exchange.partial else body.finish()
        exchange.wire = b"".join(wire)

    def _proxy_for(self, request: Fetch, origin: Origin) -> URL | None:
        written = request.option("proxy", ...)
        if written is not ...:
            proxy = proxy_url(written, 'meta["proxy"]') if written else None
        else:  # a proxy would find its own address for the name
            proxy = (
                None if origin.host in self._addresses.given else self._proxies.for_origin(origin)
            )
        if proxy:
            self._addresses.proxy_hosts.add(proxy.host)
        return proxy

    async def _download(self, url: str) -> bytes:
        """A certificate, by way of the guard on addresses."""
        return (await self._attempt(Fetch(resolve(url) or url))).body or b""


class _Deadline:
    """A request's time limit."""

    def __init__(self, timer: Timeout, seconds: float) -> None:
        self._timer, self._seconds = timer, seconds
        self._clock = asyncio.get_running_loop().time

    def extend(self, received: int) -> None:
        """A body that keeps coming is given its time, but none may pause for a whole timeout."""
        if (deadline := self._timer.deadline) is not None and not self._timer.expired:
            earned = deadline + received / STEADY_BYTES_A_SECOND
            self._timer.update(min(earned, self._clock() + self._seconds))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While the crawl itself is the one that keeps the request waiting."""
        deadline, began = self._timer.deadline, self._clock()
        if deadline is not None:
            self._timer.reject()
        yield
        if deadline is not None:
            self._timer.update(deadline + self._clock() - began)


async def _rest_of(channel: Channel) -> bytes:
    """After a complete compressed stream, a wrong Content-Length is not waited for."""
    with suppress(asyncio.TimeoutError, FaultError):
        async with timeout(_SECONDS_AFTER_STREAM):
            return await channel.read_body()
    return b""
