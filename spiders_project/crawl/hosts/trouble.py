"""Failures that may pass, and how long they are given to."""
import asyncio
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from scrapy.settings import Settings

from ...errors import UserError
from ...items import Exchange, Fault
from ...transports.messages import Fetch
from ...web.http.verdict import Chain, fault_of, retry_after

REFUSALS = (429, 503)
OUTSIDE_PATIENCE = 60.0

_PASSING_FAULTS = frozenset("dns refused timeout truncated protocol tls unreachable".split())
_GATEWAY_STATUSES = (429, 502, 503, 504)
_SLOW_MS = 5000


class HostLost(UserError):
    """A crawled host stayed away too long. Its URLs get no rows, and the crawl is unfinished."""


class Patience(NamedTuple):
    seconds: float  # for a host that was answering
    at_first: float  # for one that has yet to
    retries: int
    statuses: frozenset[int]

    @classmethod
    def from_settings(cls, settings: Settings) -> "Patience":
        seconds, retries = settings.getfloat("HOST_PATIENCE"), settings.getint("RETRY_TIMES")
        at_first = min(settings.getfloat("NEW_HOST_PATIENCE"), seconds) if retries else 0.0
        statuses = map(int, settings.getlist("RETRY_HTTP_CODES"))
        return cls(seconds, at_first, retries, frozenset((*statuses, *_GATEWAY_STATUSES)))

    def may_pass(self, exchange: Exchange) -> bool:
        fault = exchange.fault
        return fault.reason in _PASSING_FAULTS if fault else exchange.status in self.statuses


@dataclass(eq=False)
class Suspect:
    """A failed request, while it is not known whether the URL or its host is at fault."""

    request: Fetch
    exchange: Exchange
    failures: int
    retries: int  # how many it is allowed
    due: float = field(default_factory=time.monotonic)
    # The request to send in its place, or None if the failure stands.
    decision: "asyncio.Future[Fetch | Fault | None]" = field(default_factory=asyncio.Future)

    def __post_init__(self) -> None:
        self.sent_at = time.monotonic() - (self.exchange.elapsed_ms or 0) / 1000
        self.asked_wait = retry_after(self.exchange) or 0.0
        self.is_refusal = self.exchange.status in REFUSALS
        self.fault = fault_of(Chain([self.exchange])) or Fault("protocol", "It failed.")
        # Too costly to try again one at a time.
        self.is_slow = self.fault.reason == "timeout" or (self.exchange.elapsed_ms or 0) > _SLOW_MS

    @property
    def cause(self) -> str:
        return (
            str(self.exchange.status) if self.fault.reason == "http-status" else self.fault.reason
        )

    @property
    def is_out_of_tries(self) -> bool:
        return self.failures > self.retries

    def decide(self, decision: Fetch | Fault | None) -> None:
        if not self.decision.done():
            self.decision.set_result(decision)

    def retry(self, failures: int | None = None, **changes: object) -> Fetch:
        again = self.request.follow_up(
            failures=self.failures if failures is None else failures, **changes
        )
        self.decide(again)
        return again
