"""A queue for each host, served in turn, so that a slow host holds up no other."""
import asyncio
from collections import deque
from dataclasses import dataclass, field
from typing import Callable

from ...transports.messages import Fetch
from ...web.urls import host_name
from ..visit import Visit

# A host that has not answered yet, or has timed out, may be dead: it gets few of the connections.
_WHILE_UNPROVEN = 2


@dataclass(slots=True, eq=False)
class Host:
    name: str
    outside: bool
    limit: int
    queue: dict[int, deque[Visit | Fetch]] = field(default_factory=dict)  # by rank
    active: int = 0
    sleeping: int = 0  # active requests that are waiting for their turn
    answering: bool = False
    in_line: bool = False
    crawl_delay: float = 0.0
    pauses: int = 0  # since the last answer that asked for none
    timeouts: int = 0  # since the last answer
    turnstile: asyncio.Lock | None = None

    @property
    def can_send(self) -> bool:
        limit = self.limit if self.answering else min(self.limit, _WHILE_UNPROVEN)
        return bool(self.queue) and self.active < limit and not self.sleeping


class Hosts:
    def __init__(
        self, total: int, per_host: int, per_outside_host: int, wake: Callable[[], None]
    ) -> None:
        self._total = total
        self._limits = {False: per_host, True: min(per_host, per_outside_host)}
        self._wake = wake
        self._hosts: dict[str, Host] = {}
        self._line: deque[Host] = deque()
        self._outside_line: deque[Host] = deque()
        self._sent: dict[Fetch, Host] = {}
        self.queued = 0

    @property
    def is_starved(self) -> bool:
        """Whether there is a free connection and no host that could use it."""
        return not self._line and len(self._sent) < self._total

    def get(self, url: str, outside: bool) -> Host:
        name = host_name(url)
        host = self._hosts.get(name)
        if host is None:
            host = self._hosts[name] = Host(name, outside, self._limits[outside])
        elif host.outside and not outside:  # a start URL has landed there
            host.outside, host.limit = False, self._limits[False]
        return host

    def push(self, entry: Visit | Fetch, outside: bool) -> None:
        """Visits go nearest first, and after the follow-ups of those already begun."""
        host = self.get(entry.url, outside)
        rank = entry.level if isinstance(entry, Visit) else -1
        if rank not in host.queue:
            host.queue[rank] = deque()
        host.queue[rank].append(entry)
        self.queued += 1
        self.review(host)

    def pop(self, request_for: Callable[[Visit], Fetch]) -> Fetch | None:
        while host := self._next_host():
            host.in_line = False
            if not host.can_send:
                continue
            entry = host.queue[rank := min(host.queue)].popleft()
            if not host.queue[rank]:
                del host.queue[rank]
            self.queued -= 1
            if isinstance(entry, Visit) and not entry.started:
                entry.started = True
                entry = request_for(entry)
            if isinstance(entry, Fetch):
                self._sent[entry] = host
                host.active += 1
            self._line_up(host)
            if isinstance(entry, Fetch):
                return entry
        return None

    def release(self, request: Fetch) -> None:
        if host := self._sent.pop(request, None):
            host.active -= 1
            self._line_up(host)

    def review(self, host: Host) -> None:
        """To be called when a host may have become free to send."""
        if self._line_up(host):
            self._wake()

    def _line_up(self, host: Host) -> bool:
        if host.in_line or not host.can_send:
            return False
        host.in_line = True
        (self._outside_line if host.outside else self._line).append(host)
        return True

    def _next_host(self) -> Host | None:
        if self._line and len(self._sent) < self._total:
            return self._line.popleft()
        # Outside hosts leave a quarter of the connections free for the site itself.
        if self._outside_line and len(self._sent) < self._total - self._total // 4:
            return self._outside_line.popleft()
        return None
