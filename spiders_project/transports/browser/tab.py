"""One tab, in a context of its own, which renders page after page."""
import asyncio
import pkgutil
import re
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any, Awaitable, Callable, NamedTuple

from playwright.async_api import Error

from ...items import Exchange, Rendering
from ...web.encodings.charset import decode_page
from ...web.fragments import route_in
from ...web.urls import resolve

_NOT_LOADED = frozenset(
    "Image Media Font Ping Prefetch EventSource CSPViolationReport Manifest".split()
)
_NOT_AWAITED = frozenset("image media font websocket eventsource manifest other ping".split())
_NOT_PASSED_ON = frozenset(
    "content-encoding content-length transfer-encoding content-disposition refresh link".split()
)
_PAGES_IN_A_LIFE = 100  # Playwright and Chromium both keep something of each
_SECONDS_FOR_FIRST_CONTENT = 2.0
_MOST_NOTED = 5
_SNAPSHOT = re.compile(r"(true|false) (\S+) (.*)", re.S)
_NUMBER = re.compile("[0-9]{6,}")  # such as a timestamp that defeats caches


class Subrequest(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    is_static: bool  # a script or a stylesheet, which is the same for every page


Fetcher = Callable[[Subrequest], Awaitable[Exchange]]


class Tab:
    def __init__(self, context: Any, page: Any, session: Any, fetch: Fetcher) -> None:
        self._context, self._page, self._session, self._fetch = context, page, session, fetch
        self._pages_left = _PAGES_IN_A_LIFE
        self._frame_id = ""
        self._tasks: set[asyncio.Future[None]] = set()
        self._begin(None)

    @classmethod
    async def open(cls, browser: Any, user_agent: str, fetch: Fetcher) -> "Tab":
        context = await browser.new_context(
            user_agent=user_agent, accept_downloads=False, service_workers="block"
        )
        await context.add_init_script((pkgutil.get_data(__package__, "watch.js") or b"").decode())
        page = await context.new_page()
        tab = cls(context, page, await context.new_cdp_session(page), fetch)
        await tab._listen()
        return tab

    @property
    def is_worn_out(self) -> bool:
        return self._pages_left <= 0 or self._page.is_closed()

    async def render(self, document: Exchange, seconds_for_requests: float) -> Rendering:
        """Raises Playwright's Error. The caller limits the time."""
        self._pages_left -= 1
        if self._page.url.partition("#")[0] == document.url.partition("#")[0]:
            await self._page.goto("about:blank")  # or only the fragment would change
        self._begin(document)
        await self._page.goto(document.url, wait_until="commit", timeout=0)
        began = time.monotonic()
        while True:
            await self._requests_ended(began + seconds_for_requests)
            requests = self._requests_made
            snapshot = _SNAPSHOT.fullmatch(str(await self._page.evaluate("__sitecensusSnapshot()")))
            if snapshot is None:
                return Rendering(None, "Its scripts have broken the browser's own functions.")
            is_empty, location, html = snapshot[1] == "true", snapshot[2], snapshot[3]
            waited = time.monotonic() - began
            is_early = is_empty and waited < _SECONDS_FOR_FIRST_CONTENT and not self._went_to
            if waited > seconds_for_requests or (requests == self._requests_made and not is_early):
                break
        missing = [*self._refused, *(request.url for request in self._pending)][:_MOST_NOTED]
        self._drop_requests()
        went_to = self._went_to or _other_page(location, document.url)
        return Rendering(html, None, tuple(self._errors), went_to, tuple(missing))

    async def close(self) -> None:
        self._drop_requests()
        with suppress(Error, asyncio.TimeoutError):
            await asyncio.wait_for(self._context.close(), 5)

    def _drop_requests(self) -> None:
        self._is_done = True
        for task in self._tasks:
            task.cancel()

    def _begin(self, document: Exchange | None) -> None:
        self._document, self._is_done = document, False
        self._went_to: str | None = None
        self._errors: dict[str, None] = {}
        self._refused: dict[str, None] = {}
        self._asked: set[tuple[str, bytes | None]] = set()
        self._pending: set[Any] = set()
        self._requests_made = 0
        self._news = asyncio.Event()

    async def _listen(self) -> None:
        """Playwright's own routing would miss redirects, and switch off the browser's cache."""
        page, session = self._page, self._session
        self._frame_id = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._on_paused)
        await session.send("Fetch.enable")
        page.on("request", self._on_request)
        page.on("requestfinished", self._on_request_ended)
        page.on("requestfailed", self._on_request_ended)
        page.on("pageerror", self._on_error)

    def _on_request(self, request: Any) -> None:
        """A request that the page has made before is a poll, and is not waited for."""
        key = _NUMBER.sub("", request.url), request.post_data_buffer
        is_poll = key in self._asked and request.resource_type in ("fetch", "xhr")
        if not is_poll and request.resource_type not in _NOT_AWAITED:
            self._asked.add(key)
            self._pending.add(request)
            self._requests_made += 1

    def _on_request_ended(self, request: Any) -> None:
        self._pending.discard(request)
        self._news.set()

    def _on_error(self, error: Any) -> None:
        if len(self._errors) < _MOST_NOTED:
            self._errors[f"{error.name or 'Error'}: {error.message}"[:200]] = None

    async def _requests_ended(self, deadline: float) -> None:
        with suppress(asyncio.TimeoutError):
            while self._pending:
                self._news.clear()
                await asyncio.wait_for(self._news.wait(), deadline - time.monotonic())

    def _on_paused(self, event: dict[str, Any]) -> None:
        if self._is_done:
            return  # the page polls on, and its next navigation ends the request
        task = asyncio.ensure_future(self._answer(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)

    async def _answer(self, event: dict[str, Any]) -> None:
        request, kind, refused = event["request"], event["resourceType"], self._refused
        exchange = None
        if kind == "Document" and event["frameId"] == self._frame_id:
            exchange, self._document = self._document, None
            if exchange is None:
                self._went_to = self._went_to or resolve(request["url"])
            else:
                exchange = _with_encoding_named(exchange)
        elif kind not in _NOT_LOADED and kind != "Document":  # a frame is a page of its own
            entries = request.get("postDataEntries", ())
            body = b"".join(b64decode(entry.get("bytes", "")) for entry in entries)
            is_static = kind in ("Script", "Stylesheet")
            url = resolve(request["url"]) or request["url"]
            exchange = await self._fetch(
                Subrequest(url, request["method"], request["headers"], body, is_static)
            )
            if exchange.status is None or exchange.fault:
                refused[url], exchange = None, None
            elif exchange.status >= 400 and kind != "Other":
                refused[url] = None
        with suppress(Error):  # the tab has moved on
            if exchange is None:
                await self._session.send(
                    "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}
                )
            else:
                await self._session.send(
                    "Fetch.fulfillRequest", {"requestId": event["requestId"], **_reply(exchange)}
                )


def _other_page(location: str, url: str) -> str | None:
    """Where the History API has moved a page, if anywhere."""
    address, _, fragment = location.partition("#")
    now = (resolve(address) or url) + (route_in(fragment) or "")
    return now if now != url else None


def _with_encoding_named(document: Exchange) -> Exchange:
    """So that the browser reads the page as the crawl does."""
    label = document.header("content-type") or ""
    encoding = decode_page(document.body or b"", label, None, url=document.url)[1].encoding
    kind = "application/xhtml+xml" if "xhtml" in label.lower() else "text/html"
    headers = {**document.headers, "content-type": [f"{kind}; charset={encoding}"]}
    return Exchange(document.url, status=200, headers=headers, body=document.body)


def _reply(exchange: Exchange) -> dict[str, Any]:
    lines = [
        f"{name}: {value}".encode("latin-1", "replace")
        for name, values in exchange.headers.items()
        if name not in _NOT_PASSED_ON
        for value in values
    ]
    return {
        "responseCode": exchange.status,
        "responsePhrase": "-",
        "binaryResponseHeaders": b64encode(b"\0".join(lines)).decode(),
        "body": b64encode(exchange.body or b"").decode(),
    }
