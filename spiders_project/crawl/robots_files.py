"""Each origin's robots.txt, fetched once."""
import asyncio
from typing import Awaitable, Callable

from ..items import Fault
from ..transports.messages import Answer, Want
from ..web.robots import Robots, parse_robots, product_token
from ..web.urls import Origin

RobotsFile = Robots | Fault  # a fault when the whole site is to be skipped
_NO_RULES = Robots()


class RobotsFiles:
    def __init__(self, user_agent: str, download: Callable[[str, Want], Awaitable[Answer]]) -> None:
        self._token = product_token(user_agent)
        self._download = download
        self._files: dict[Origin, asyncio.Future[RobotsFile]] = {}

    def get(self, origin: Origin) -> "asyncio.Future[RobotsFile]":
        if origin not in self._files:
            self._files[origin] = asyncio.ensure_future(self._read(origin))
        return self._files[origin]

    async def _read(self, origin: Origin) -> RobotsFile:
        exchange = (await self._download(f"{origin}/robots.txt", Want.ROBOTS)).exchange
        if exchange.body is not None:
            return parse_robots(exchange.body, self._token)
        status = exchange.status or 0
        if 500 <= status < 600:
            return Fault("robots", f"robots.txt answers {status}, so its rules are not known.")
        if 200 <= status < 300 and exchange.fault:
            return Fault("robots", f"robots.txt could not be read. {exchange.fault.detail}")
        # With no answer at all, each URL is left to report its own failure.
        return _NO_RULES
