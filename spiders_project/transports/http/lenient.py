"""Lets aiohttp read every answer that a browser would. The only use of its private parts.

The head is read here, leniently. aiohttp gets a tidy one that says only how the body is framed.

Some servers send a body after HEAD's answer, late enough to pass for the next answer. So the
answer after a HEAD counts only if it is dated now, as no stored file is. Otherwise the request goes
again on another connection.
"""
import asyncio
import errno
import re
import time
from codecs import BOM_UTF8
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from async_timeout import timeout

from ...items import FaultError
from ...web.http.chunks import Chunks
from ...web.http.media import parse_head
from ...web.http.verdict import epoch_seconds
from .addresses import Addresses
from .tls import accept_peer

MAX_HEAD_BYTES = 256 * 1024

_DATED_NOW_SECONDS = 60
_LENGTH = re.compile("[0-9]{1,18}")
_HEAD_WITHOUT_END = re.compile(rb"\n\Z|\n<")  # as against one that was cut in a header
_HEAD_END = re.compile(rb"\n\r?\n")


class StaleConnection(Exception):
    """A reused connection was closed or out of step. That says nothing about the URL."""


class Connector(aiohttp.TCPConnector):
    def __init__(self, addresses: Addresses, **options: Any) -> None:
        super().__init__(resolver=addresses, use_dns_cache=False, **options)
        self._addresses = addresses
        self._factory = partial(_TidyingHandler, loop=self._loop)

    async def connect(self, req: Any, traces: Any, timeout: Any) -> Connection:
        connection = await super().connect(req, traces, timeout)
        handler, transport = connection.protocol, connection.transport
        if req.is_ssl() and transport and isinstance(handler, _TidyingHandler):
            if handler.certificate_expires is None:
                try:
                    handler.certificate_expires = accept_peer(transport, req.url.raw_host)
                except FaultError:
                    connection.close()
                    raise
        return connection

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


class Reply(aiohttp.ClientResponse):
    """A response that carries the head as the server sent it."""

    head: bytes
    fields: dict[str, list[str]]
    handler: "_TidyingHandler"

    @property
    def was_cut(self) -> bool:
        """Whether the connection ended before the body did. What had come can still be read."""
        return self.handler.cut_body is self.content

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        handler = connection.protocol
        assert isinstance(handler, _TidyingHandler)
        try:
            await super().start(connection)
        except aiohttp.ClientError as error:
            if handler.requests > 1 and handler.unread == b"":
                raise StaleConnection from error
            raise
        self.head, self.fields, self.handler = handler.head, handler.fields, handler
        return self


class _TidyingHandler(ResponseHandler):
    requests = 0
    unread: bytes | None = None  # the head so far; None once it is complete
    head = b""
    fields: dict[str, list[str]]
    _body_left: int | None = 0  # None when the body's length is not announced
    _chunks: Chunks | None = None
    _follows_head = False
    _is_tunnel = False
    cut_body: aiohttp.StreamReader | None = None
    certificate_expires: str | None = None

    def set_response_params(self, **params: Any) -> None:
        self.requests += 1
        self._is_tunnel = "timer" not in params  # aiohttp gives none for CONNECT
        self._follows_head = self._skip_payload
        self.unread, self._chunks = b"", None
        super().set_response_params(**params)

    def close(self) -> None:
        if self.transport is not None:
            self.transport.abort()  # a polite TLS goodbye would keep an unwanted body coming
        super().close()

    def connection_lost(self, exc: BaseException | None) -> None:
        self.force_close()
        transport = self.transport
        is_plain = transport is not None and not transport.get_extra_info("sslcontext")
        if self.unread and exc is None and is_plain and _HEAD_WITHOUT_END.search(self.unread):
            self.data_received(b"\n\n")  # over plain http, browsers take what has come
        if self._payload is not None and not self._payload.is_eof():
            if exc or self._chunks or self._body_left:
                self.cut_body, self._parser = self._payload, None
                self._payload.feed_eof()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        try:
            if self.unread is not None:
                data = self._take_head(self.unread + data)
            if data:
                self._take_body(data)
        except FaultError as error:
            if self.unread is not None:
                self.set_exception(StaleConnection() if self._follows_head else error)
            elif self._payload is not None:
                self._payload.set_exception(error)
            self.close()

    def _take_body(self, data: bytes) -> None:
        """Surplus bytes end the connection, so that they are never read as the next answer."""
        if self._payload is None or self._payload.is_eof():
            self.close()
            return
        if self._chunks:
            data = self._chunks.tidied(data)
            surplus = self._chunks.rest if self._chunks.ended else b""
        elif self._body_left is not None:
            data, surplus = data[: self._body_left], data[self._body_left :]
            self._body_left -= len(data)
        else:
            surplus = b""
        if surplus:
            self.force_close()
        super().data_received(data)

    def _take_head(self, data: bytes) -> bytes:
        """Returns what follows the head, once that is complete."""
        while True:
            self.unread = data = data.removeprefix(BOM_UTF8).lstrip()
            if data[:5].upper() != b"HTTP/"[: len(data)]:
                raise FaultError("protocol", "The answer is not HTTP.")
            end = _HEAD_END.search(data, 0, MAX_HEAD_BYTES)
            if end is None:
                if len(data) > MAX_HEAD_BYTES:
                    raise FaultError("protocol", f"The headers are over {MAX_HEAD_BYTES:,} bytes.")
                return b""
            self.head, data = data[: end.end()], data[end.end() :]
            status, self.fields = parse_head(self.head)
            if status is None:
                raise FaultError("protocol", "The answer has no valid status line.")
            if status >= 200:
                break
        if self._follows_head and not self._is_dated_now():
            raise FaultError("protocol", "The answer may be the body of an earlier one.")
        framing = self._framing(status, len(data))
        self.unread = None
        if self._body_left == 0 and data:
            self.force_close()
        super().data_received(b"HTTP/1.1 %d OK\r\n%s\r\n" % (status, framing))
        return b"" if self._body_left == 0 else data

    def _framing(self, status: int, arrived: int) -> bytes:
        connection, coding = self._joined("connection"), self._joined("transfer-encoding")
        old = self.head[5:8] != b"1.1"
        unprovable = self._skip_payload and not self._is_dated_now()
        if unprovable or "close" in connection or (old and "keep-alive" not in connection):
            self.force_close()
        lengths = {length.strip() for length in self._joined("content-length").split(",")}
        self._body_left = None
        if self._is_tunnel and status < 300:
            return b"Connection: close\r\n"  # a length would end the tunnel
        if self._skip_payload or status in (204, 304):
            self._body_left = 0
        elif "chunked" in coding and not old:
            self._chunks = Chunks()
            return b"Transfer-Encoding: chunked\r\n"
        elif len(lengths) > 1:
            raise FaultError("protocol", "The answer has Content-Length headers that disagree.")
        elif not _LENGTH.fullmatch(length := lengths.pop()):
            return b"Connection: close\r\n"
        elif arrived > int(length) and "gzip" in self._joined("content-encoding"):
            return b"Connection: close\r\n"  # the stream itself says where it ends
        else:
            self._body_left = int(length)
        return b"Content-Length: %d\r\n" % self._body_left

    def _is_dated_now(self) -> bool:
        date = epoch_seconds(self.fields.get("date", [""])[-1])
        return date is not None and abs(date - time.time()) < _DATED_NOW_SECONDS

    def _joined(self, name: str) -> str:
        return ",".join(self.fields.get(name, ())).lower()
