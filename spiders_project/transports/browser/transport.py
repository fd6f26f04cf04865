"""Adds to a page's exchange what a browser makes of it."""
import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING, Awaitable, Callable

from scrapy.settings import Settings

from ...items import Exchange, Rendering
from ...web.http.media import is_stylesheet
from .. import Transport
from ..messages import Fetch, Want
from .chromium import Chromium, find_browser

if TYPE_CHECKING:
    from .tab import Fetcher, Tab

_PAGES = (Want.PAGE, Want.PAGE_OR_STYLESHEET)
_LONGEST_WAIT_FOR_REQUESTS = 10.0
_MOST_SHELLS_KEPT = 16


class BrowserTransport:
    def __init__(
        self,
        inner: Transport,
        settings: Settings,
        needs_scripts: Callable[[Exchange], Awaitable[bool]],
        fetch: "Fetcher",
        before_rendering: Callable[[Fetch, Exchange], Exchange],
    ) -> None:
        self._inner, self._needs_scripts, self._fetch = inner, needs_scripts, fetch
        self._before_rendering = before_rendering
        self._seconds = settings.getfloat("DOWNLOAD_TIMEOUT") or None
        self._user_agent = settings["USER_AGENT"] or ""
        self._chromium = Chromium(find_browser(settings))
        self._free_tabs: list[Tab] = []
        self._tabs = asyncio.Semaphore(settings.getint("RENDER_TABS"))
        self._shells: dict[str, Exchange] = {}  # the documents that hash routes share

    async def exchange(self, request: Fetch) -> Exchange:
        address, is_route, _ = request.url.partition("#")
        if is_route and address in self._shells:
            exchange = replace(self._shells[address], url=request.url)
        else:
            exchange = await self._inner.exchange(request)
        is_page = request.visit.is_page if request.visit else request.option("render")
        if (
            not is_page
            or request.want not in _PAGES
            or exchange.body is None
            or exchange.fault
            or is_stylesheet(exchange)
        ):
            return exchange
        if is_route or await self._needs_scripts(exchange):
            self._shells.pop(address, None)
            self._shells[address] = replace(exchange)
            if len(self._shells) > _MOST_SHELLS_KEPT:
                del self._shells[next(iter(self._shells))]
            document = self._before_rendering(request, exchange)
            async with self._tabs:
                exchange.rendering = await self._render(document)
        return exchange

    async def close(self) -> None:
        await self._chromium.close()
        await self._inner.close()

    async def _render(self, document: Exchange) -> Rendering:
        """A browser that dies takes innocent pages with it, so each gets a second try."""
        from playwright.async_api import Error

        failure = ""
        for _ in range(2):
            try:
                return await self._render_in_a_tab(document)
            except asyncio.TimeoutError:
                return Rendering(
                    None, f"Its scripts did not come to rest within {self._seconds:g} s."
                )
            except Error as error:
                failure = error.message.partition("\n")[0].rstrip(".")
        return Rendering(None, f"The browser failed ({failure}).")

    async def _render_in_a_tab(self, document: Exchange) -> Rendering:
        from .tab import Tab

        while self._free_tabs and self._free_tabs[-1].is_worn_out:
            await self._free_tabs.pop().close()
        if self._free_tabs:
            tab = self._free_tabs.pop()
        else:
            tab = await Tab.open(await self._chromium.running(), self._user_agent, self._fetch)
        for_requests = min(_LONGEST_WAIT_FOR_REQUESTS, (self._seconds or float("inf")) / 2)
        try:
            rendering = await asyncio.wait_for(tab.render(document, for_requests), self._seconds)
        except Exception:
            await tab.close()
            raise
        self._free_tabs.append(tab)
        return rendering
