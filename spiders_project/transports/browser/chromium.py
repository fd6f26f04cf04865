"""The browser's process. It can reach no network: every request is answered by the crawl."""
import asyncio
import logging
import os
import shutil
from contextlib import suppress
from typing import Any

from scrapy.settings import Settings

from ...errors import UserError, optional_library

logger = logging.getLogger(__name__)

# A headless shell has no windows to keep up, and so is the quickest.
_PROGRAMS = (
    "chromium-headless-shell chrome-headless-shell chromium chromium-browser google-chrome"
    " google-chrome-stable chrome"
).split()
_ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
_FEATURES_OFF = (
    # Each page would otherwise start a process, and each tab draw an address bar.
    "SpareRendererForSitePerProcess RenderDocument PaintHolding Translate OptimizationHints"
    " WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI InitialWebUI"
    # This list replaces Playwright's, so these are repeated from it.
    " MediaRouter DialMediaRouteProvider GlobalMediaControls DestroyProfileOnBrowserClose"
    " AcceptCHFrame CertificateTransparencyComponentUpdater AvoidUnnecessaryBeforeUnloadCheckSync"
).split()
_FLAGS = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Whatever is not intercepted, such as a WebSocket, finds no address and no proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-component-update",
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=1024",
]
_SECONDS_TO_CLOSE = 5


def find_browser(settings: Settings) -> str:
    """Raises UserError that says how to get what is missing."""
    optional_library("playwright", "render", "The argument render")
    names = [settings["BROWSER"]] if settings["BROWSER"] else [*_PROGRAMS, _ON_MACOS]
    if program := next(filter(None, map(shutil.which, names)), None):
        return str(program)
    missing = settings["BROWSER"] or "chromium"
    raise UserError(
        f"The argument render needs Chromium or Chrome, and {missing} was not found. Install one"
        " (on Debian: apt-get install chromium), or name its path with -s BROWSER=PATH."
    )


class Chromium:
    """Starts when it is first needed, and again if it dies."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._playwright: Any = None
        self._browser: Any = None
        self._lock = asyncio.Lock()

    async def running(self) -> Any:
        async with self._lock:
            if self._browser is None or not self._browser.is_connected():
                from playwright.async_api import Error, async_playwright

                self._playwright = self._playwright or await async_playwright().start()
                try:
                    self._browser = await self._launch()
                except Error as error:
                    cause = error.message.partition("\n")[0]
                    raise UserError(f"{self._program} could not be started: {cause}") from None
            return self._browser

    async def close(self) -> None:
        for part, end in (self._browser, "close"), (self._playwright, "stop"):
            if part:
                with suppress(Exception):  # the driver kills a browser that does not answer
                    await asyncio.wait_for(_ended(getattr(part, end)()), _SECONDS_TO_CLOSE)

    async def _launch(self) -> Any:
        """The sandbox cannot run as root, nor in some containers."""
        from playwright.async_api import Error

        options = {"executable_path": self._program, "args": _FLAGS, "handle_sigint": False}
        if os.geteuid() != 0:
            try:
                return await self._playwright.chromium.launch(**options, chromium_sandbox=True)
            except Error as error:
                if "sandbox" not in error.message.lower():
                    raise
                logger.warning("Chromium's sandbox cannot run here, so pages are run without it.")
        return await self._playwright.chromium.launch(**options, chromium_sandbox=False)


async def _ended(ending: Any) -> None:
    if ending is not None:
        await ending
