"""Connections, from aiohttp's connector: its pool, TLS and tunnels. The only use of its insides."""
import asyncio
import errno
import ssl
from functools import cached_property, lru_cache, partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from async_timeout import timeout
from yarl import URL

from ...items import FaultError
from ...web.http.replies import Reply
from ...web.urls import Origin
from .addresses import Addresses
from .tls import accept_peer

_IDLE_SECONDS = 5
_MANY_PIECES, _MOST_UNREAD_BYTES = 256, 64 * 1024**2


class StaleConnection(Exception):
    """A reused connection was closed or out of step. That says nothing about the URL."""


class Channel(ResponseHandler):
    """One connection, which carries a request at a time."""

    certificate_expires: str | None = None
    _reply: Reply | None = None
    _requests = 0
    _error: Exception | None = None
    _news: "asyncio.Future[None] | None" = None
    _tunnel_reply: Reply | None = None

    async def ask(self, request: bytes, is_head: bool) -> Reply:
        """Returns once the answer's head has come. Raises StaleConnection or FaultError."""
        follows_head = self._reply is not None and self._reply.is_to_head
        reply = self._reply = Reply(is_head, follows_head)
        self._requests += 1
        if self.transport is not None and not self.transport.is_closing():
            self.transport.write(request)
            while reply.status is None and not reply.has_ended and not self._error:
                await self._wait()
        if reply.status is not None:
            return reply
        if (self._requests > 1 and not reply.head) or (self._error and follows_head):
            raise StaleConnection
        raise self._error or FaultError("protocol", "The connection closed without an answer.")

    async def read_body(self) -> bytes:
        """The next part of the body, or nothing at its end. Raises FaultError."""
        reply = self._reply
        assert reply is not None
        while not reply.pieces and not reply.has_ended:
            if self._error:
                raise self._error
            if self._reading_paused:
                self.resume_reading()
            await self._wait()
        if self._error and not reply.pieces:
            raise self._error
        data = b"".join(reply.pieces)
        reply.pieces.clear()
        return data

    @property
    def should_close(self) -> bool:
        reply = self._reply
        return reply is None or not (reply.has_ended and reply.keeps_connection)

    def set_response_params(self, **params: Any) -> None:
        """aiohttp calls this only for a proxy's answer to CONNECT."""
        self._tunnel_reply = Reply()
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        reply = self._tunnel_reply or self._reply
        if reply is None or reply.has_ended:
            self.close()
            return
        try:
            reply.feed(data)
        except FaultError as error:
            self._error = error
            self.set_exception(error)
            self.close()
        if reply is self._tunnel_reply and reply.status:
            # Without the proxy's own headers, since a Content-Length would end the tunnel.
            super().data_received(b"HTTP/1.1 %d OK\r\nConnection: close\r\n\r\n" % reply.status)
        # A paused TLS stream loses its end, so this waits until the body is too large anyway.
        if len(reply.pieces) > _MANY_PIECES and sum(map(len, reply.pieces)) > _MOST_UNREAD_BYTES:
            self.pause_reading()
        self._tell()

    def connection_lost(self, exc: BaseException | None) -> None:
        is_secure = self.certificate_expires is not None
        if self._reply is not None and not self._error:
            try:
                self._reply.feed_end(exc is None, is_secure)
            except FaultError as error:
                self._error = error
        self._tell()
        super().connection_lost(exc)

    def close(self) -> None:
        if self.transport is not None:
            self.transport.abort()  # a polite TLS goodbye would keep an unwanted body coming
        super().close()

    def _wait(self) -> "asyncio.Future[None]":
        self._news = self._loop.create_future()
        return self._news

    def _tell(self) -> None:
        if self._news is not None and not self._news.done():
            self._news.set_result(None)


class _Route(aiohttp.ClientRequest):
    """aiohttp takes a request to know where a connection leads."""

    @cached_property
    def connection_key(self) -> Any:
        return super().connection_key


class Connector(aiohttp.TCPConnector):
    def __init__(self, addresses: Addresses) -> None:
        super().__init__(
            resolver=addresses, use_dns_cache=False, limit=0, keepalive_timeout=_IDLE_SECONDS
        )
        self._addresses = addresses
        self._factory = partial(Channel, loop=self._loop)
        self._route = lru_cache(maxsize=1024)(self._new_route)
        self._no_timeout = aiohttp.ClientTimeout()

    async def open(
        self,
        origin: Origin,
        tls: ssl.SSLContext | None,
        proxy: URL | None,
        proxy_auth: bytes | None,
    ) -> tuple[Connection, Channel]:
        """From the pool, or else a new one. The caller releases the connection."""
        route = self._route(origin, tls, proxy, proxy_auth)
        connection = await self.connect(route, [], self._no_timeout)
        channel = connection.protocol
        assert isinstance(channel, Channel)
        if tls and channel.certificate_expires is None and channel.transport:
            try:
                channel.certificate_expires = accept_peer(channel.transport, origin.host)
            except FaultError:
                connection.close()
                raise
        return connection, channel

    def _new_route(
        self,
        origin: Origin,
        tls: ssl.SSLContext | None,
        proxy: URL | None,
        proxy_auth: bytes | None,
    ) -> _Route:
        return _Route(
            "GET",
            URL.build(scheme=origin.scheme, authority=origin.authority, path="/", encoded=True),
            loop=self._loop,
            ssl=tls,
            proxy=proxy and proxy.origin(),
            proxy_headers={"Proxy-Authorization": proxy_auth.decode()} if proxy_auth else None,
        )

    async def _wrap_create_connection(self, *arguments: Any, req: Any, **options: Any) -> Any:
        """aiohttp would wait on a dead address for good, and report only the last one's error."""
        host, address = req.url.raw_host, arguments[1]
        try:
            async with timeout(self._addresses.seconds_for(host, address)):
                return await super()._wrap_create_connection(*arguments, req=req, **options)
        except aiohttp.ClientConnectorCertificateError as error:
            raise error.certificate_error from None
        except (asyncio.TimeoutError, aiohttp.ClientConnectorError) as error:
            self._addresses.put_last(host, address)
            if isinstance(error, aiohttp.ClientConnectorError):
                raise
            silence = OSError(errno.ETIMEDOUT, "Connection timed out")
            raise aiohttp.ClientConnectorError(req.connection_key, silence) from None

    def _warn_about_tls_in_tls(self, *_: Any) -> None:
        """aiohttp 3.8.1 gives this warning for a plain http proxy too."""
