"""A queue for each host, served in turn, so that a slow host holds up no other."""
import asyncio
import math
from collections import deque
from functools import cached_property
from typing import Callable

from scrapy.settings import Settings

from ...transports.messages import Download, Fetch
from ...visits import Distance, Visit
from ...web.urls import host_name
from .health import Health
from .pace import Pace
from .trouble import Patience

# A host that has not answered yet may be dead: it gets few of the connections.
_WHILE_UNPROVEN = 2
# Follow-ups of visits that have begun go first, unless they are in no hurry.
_FIRST, _LAST = Distance(False, -1), Distance(True, 2**62)


class Host:
    def __init__(self, name: str, outside: bool, connections: int, hosts: "Hosts") -> None:
        self.name = name
        self.outside = outside
        self.pace = Pace(connections)
        self.health = Health(
            name, self.pace, hosts.patience, hosts.download, lambda held: hosts.on_hold(self, held)
        )
        self.health.is_outside, self.health.is_listed = outside, hosts.are_listed
        self.queue: dict[Distance, deque[Visit | Fetch]] = {}
        self.active = 0
        self.sleeping = 0  # active requests that are waiting for their turn
        self.answering = False
        self.in_line = False
        self.crawl_delay = 0.0
        self.sent_at = -math.inf

    @cached_property
    def turnstile(self) -> asyncio.Lock:
        return asyncio.Lock()

    @property
    def can_send(self) -> bool:
        if not self.queue or self.sleeping or self.health.is_holding:
            return False
        return self.active < self.pace.connections and (
            self.answering or self.active < _WHILE_UNPROVEN
        )


class Hosts:
    def __init__(
        self, settings: Settings, download: Download, wake: Callable[[], None], are_listed: bool
    ) -> None:
        self.patience = Patience.from_settings(settings)
        self.download = download
        self.are_listed = are_listed
        self._total = settings.getint("CONCURRENT_REQUESTS")
        per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        per_outside_host = min(per_host, settings.getint("CONCURRENT_REQUESTS_PER_OUTSIDE_HOST"))
        self._connections = {False: per_host, True: per_outside_host}
        self._wake = wake
        self._hosts: dict[str, Host] = {}
        self._line: deque[Host] = deque()
        self._outside_line: deque[Host] = deque()
        self._tests: deque[Fetch] = deque()
        self._sent: dict[Fetch, Host] = {}
        self._held: set[Host] = set()
        self._idle = 0  # active requests of held hosts, which use no connection
        self.queued = 0
        self.pausing: set[str] = set()  # hosts whose Retry-After is being waited out

    @property
    def is_starved(self) -> bool:
        """Whether there is a free connection and no host that could use it."""
        return not self._line and self._busy < self._total

    def waiting_for(self) -> list[str]:
        down = filter(None, (host.health.waiting_for for host in self._held))
        return sorted([*down, *(f"{name} (Retry-After)" for name in self.pausing)])

    def get(self, url: str, outside: bool) -> Host:
        name = host_name(url)
        host = self._hosts.get(name)
        if host is None:
            host = self._hosts[name] = Host(name, outside, self._connections[outside], self)
        elif host.outside and not outside:  # a start URL redirects there
            host.outside = host.health.is_outside = False
            host.pace.connections = host.pace.most_connections = self._connections[False]
        return host

    def of(self, request: Fetch) -> Host:
        return self._sent.get(request) or self.get(request.url, request.outside)

    def push(self, entry: Visit | Fetch, outside: bool) -> None:
        self.queued += 1
        if isinstance(entry, Visit):
            rank = entry.distance
        elif entry.is_test:
            self._tests.append(entry)
            return
        else:
            rank = _FIRST if entry.priority >= 0 else _LAST
        host = self.get(entry.url, outside)
        if rank not in host.queue:
            host.queue[rank] = deque()
        host.queue[rank].append(entry)
        self.review(host)

    def pop(self, request_for: Callable[[Visit], Fetch]) -> Fetch | None:
        if self._tests:
            self.queued -= 1
            return self._tests.popleft()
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
        """Frees the request's connection for others."""
        host = self.of(request)
        host.health.on_wire.discard(request)
        host.health.end_trial(request)  # if a middleware has answered in the host's place
        if self._sent.pop(request, None):
            host.active -= 1
            self._idle -= host in self._held
            self._line_up(host)

    def review(self, host: Host) -> None:
        """To be called when a host may have become free to send."""
        if self._line_up(host):
            self._wake()

    def on_hold(self, host: Host, is_held: bool) -> None:
        (self._held.add if is_held else self._held.remove)(host)
        self._idle += host.active if is_held else -host.active
        self._line_up(host)
        self._wake()

    def close(self) -> None:
        for host in self._hosts.values():
            host.health.close()

    @property
    def _busy(self) -> int:
        return len(self._sent) - self._idle

    def _line_up(self, host: Host) -> bool:
        if host.in_line or not host.can_send:
            return False
        host.in_line = True
        (self._outside_line if host.outside else self._line).append(host)
        return True

    def _next_host(self) -> Host | None:
        if self._line and self._busy < self._total:
            return self._line.popleft()
        # Outside hosts leave a quarter of the connections free for the site itself.
        if self._outside_line and self._busy < self._total - self._total // 4:
            return self._outside_line.popleft()
        return None
