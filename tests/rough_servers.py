"""Servers in trouble: outages, limiters and restarts, laid over a server's routes."""
import socket
import threading
import time
from contextlib import suppress

from .servers import HANG_UP, Server, failing, raw

hang_up = raw(HANG_UP)


def stall(seen):
    time.sleep(5)
    return [HANG_UP]


class RoughServer(Server):
    """`trouble` sees each request first, and returns a route to answer in its place, or None."""

    def __init__(self, routes=None, **options):
        self.trouble = lambda seen: None
        self._connections = []
        super().__init__(routes, **options)
        self.routes = _Troubled(self.routes, self)

    def process_request(self, request, address):
        self._connections.append(request)
        super().process_request(request, address)

    def restart(self, seconds):
        """Drops every connection, and refuses new ones for a while."""
        self.stop()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.socket = socket.socket()
        self.server_bind()  # at once, so that nothing else is given the port
        time.sleep(seconds)
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def server_bind(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        super().server_bind()


class _Troubled(dict):
    def __init__(self, routes, server):
        super().__init__(routes)
        self._server = server

    def get(self, target, otherwise):
        route = super().get(target, otherwise)
        return lambda seen: (self._server.trouble(seen) or route)(seen)


class Outage:
    """After so many requests, `route` answers all of them for so many seconds."""

    def __init__(self, route, after, seconds=float("inf")):
        self._route, self._left, self._seconds = route, after, seconds
        self.began = None

    def __call__(self, seen):
        self._left -= 1
        if self._left < 0:
            self.began = self.began or seen.at
            return self._route if seen.at < self.began + self._seconds else None


class Limiter:
    """A leaky bucket, as in nginx's limit_req with nodelay."""

    def __init__(self, rate, burst=3, refusal=failing(429)):
        self._rate, self._burst, self._refusal = rate, burst, refusal
        self._level, self._at, self._lock = 0.0, 0.0, threading.Lock()
        self.refused = 0

    def __call__(self, seen):
        with self._lock:
            now = time.monotonic()
            level = max(self._level - (now - self._at) * self._rate + 1, 0)
            if level > self._burst:
                self.refused += 1
                return self._refusal
            self._level, self._at = level, now


def together(*troubles):
    return lambda seen: next(filter(None, [trouble(seen) for trouble in troubles]), None)
