"""Each origin's robots.txt. Nothing else is requested there until its rules are known."""
import asyncio
from typing import Callable

from ..items import Fault
from ..transports.messages import Download, Fetch, Want
from ..web.http.verdict import fault_of
from ..web.robots import Robots, parse_robots, product_token
from ..web.urls import Origin

RobotsFile = Robots | Fault  # a fault when none of the origin's URLs is to be requested
_NO_RULES = Robots()
_FAILURE_KEPT_SECONDS = 300
_NOT_ANSWERED = ("dns", "refused", "timeout", "tls", "protocol", "unreachable")


class RobotsFiles:
    def __init__(
        self, user_agent: str, download: Download, is_outside: Callable[[str], bool]
    ) -> None:
        self._token = product_token(user_agent)
        self._download = download
        self._is_outside = is_outside
        self._files: dict[Origin, asyncio.Future[RobotsFile]] = {}

    def get(self, origin: Origin) -> "asyncio.Future[RobotsFile]":
        if origin not in self._files:
            self._files[origin] = asyncio.ensure_future(self._read(origin))
        return self._files[origin]

    def waive(self, origin: Origin) -> None:
        """For a site that is read from a folder, and so has no server to spare."""
        self._files[origin] = asyncio.get_event_loop().create_future()
        self._files[origin].set_result(_NO_RULES)

    def close(self) -> None:
        for file in self._files.values():
            if not file.cancel() and not file.cancelled():
                file.exception()  # it has been reported

    async def _read(self, origin: Origin) -> RobotsFile:
        url = f"{origin}/robots.txt"
        answer = await self._download(Fetch(url, want=Want.ROBOTS, outside=self._is_outside(url)))
        status, fault = answer.status, fault_of(answer.chain)
        if 200 <= status < 300 and answer.exchange.body is not None:
            return parse_robots(answer.body, self._token)
        if status >= 500 and status < 600 or status == 429:
            fault = Fault("robots", f"robots.txt answers {status}, so its rules are not known.")
        elif fault and (200 <= status < 300 or fault.reason in ("rate-limited", "host-down")):
            fault = Fault("robots", f"robots.txt could not be read. {fault.detail}")
        elif fault and fault.reason in _NOT_ANSWERED and not answer.fetch.hops:
            detail = fault.detail.removeprefix("It was not requested. ")
            fault = Fault(
                fault.reason, f"{detail} That was for robots.txt, so it was not requested."
            )
        else:
            return _NO_RULES
        asyncio.get_running_loop().call_later(_FAILURE_KEPT_SECONDS, self._files.pop, origin, None)
        return fault
