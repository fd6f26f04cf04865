"""Loopback servers that send exactly the bytes a test gives them, however wrong."""
import select
import socket
import socketserver
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

HANG_UP = object()  # among a route's pieces: close the connection here


@dataclass
class Seen:
    """A request as the server got it."""

    method: str
    target: str
    headers: dict
    connection: int
    at: float = field(default_factory=time.monotonic)


def head(status=200, *lines, **headers):
    named = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items() if value]
    return "\r\n".join([f"HTTP/1.1 {status} Any", *lines, *named, "", ""]).encode("latin-1")


def reply(body=b"", status=200, content_type="text/html; charset=utf-8", **headers):
    """A well-behaved route."""
    body = body.encode() if isinstance(body, str) else body
    top = head(status, content_type=content_type, content_length=str(len(body)), **headers)
    return lambda seen: top if seen.method == "HEAD" else top + body


def html(title, *hrefs, top="", body=""):
    links = "".join(f'<a href="{href}">to {href}</a>' for href in hrefs)
    return f"<!DOCTYPE html><html><head><title>{title}</title>{top}</head><body>{body}{links}"


def page(title, *hrefs, **parts):
    return reply(html(title, *hrefs, **parts))


def moved(location, status=301, **headers):
    return reply(status=status, location=location, **headers)


def failing(status, **headers):
    return reply(html("Error", "/from-an-error-page"), status, **headers)


def delayed(seconds, route):
    def answer(seen):
        time.sleep(seconds)
        return route(seen)

    return answer


def in_turn(*routes):
    """Each route answers once, and the last from then on."""
    left = list(routes)
    return lambda seen: (left.pop(0) if len(left) > 1 else left[0])(seen)


def raw(*pieces):
    return lambda seen: pieces


def silent(seen):
    time.sleep(60)
    return [HANG_UP]


def endless(top, piece, pause=0.0):
    def answer(seen):
        yield top
        while seen.method != "HEAD":
            yield piece
            time.sleep(pause)

    return answer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server(socketserver.ThreadingTCPServer):
    """A route takes the request, and returns bytes or an iterable of them.

    It is also an HTTP proxy: it serves absolute targets itself, and tunnels CONNECT to loopback.
    """

    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, routes=None, address="127.0.0.1", name=None, tls=None):
        super().__init__((address, 0), _Handler)
        self.routes = dict(routes or {})
        self.otherwise = failing(404)
        self.tls = tls
        self.port = self.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{name or address}:{self.port}"
        self.url = self.origin + "/"
        self.seen = []
        self.bytes_sent = 0
        self.most_at_once = 0
        self.busy = set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def requests_for(self, target):
        return [seen for seen in self.seen if seen.target == target]

    def methods_for(self, target):
        return [seen.method for seen in self.requests_for(target)]

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        server, connection = self.server, self.request
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            if server.tls:
                connection = server.tls.wrap_socket(connection, server_side=True)
            with connection, connection.makefile("rb") as lines:
                while (seen := self._read(lines)) and self._answer(seen, connection):
                    pass

    def _read(self, lines):
        words = lines.readline().decode("latin-1").split()
        headers = {}
        while line := lines.readline().decode("latin-1").strip():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        return len(words) == 3 and Seen(*words[:2], headers, self.client_address[1])

    def _answer(self, seen, connection):
        server = self.server
        server.seen.append(seen)
        if seen.method == "CONNECT":
            return _tunnel(connection, int(seen.target.rpartition(":")[2]))
        target = seen.target if seen.target.startswith("/") else urlsplit(seen.target).path
        server.busy.add(self)
        server.most_at_once = max(server.most_at_once, len(server.busy))
        pieces = server.routes.get(target, server.otherwise)(seen)
        server.busy.discard(self)
        for piece in [pieces] if isinstance(pieces, bytes) else pieces:
            if piece is HANG_UP:
                return False
            connection.sendall(piece)
            server.bytes_sent += len(piece)
        return True


def _tunnel(client, port):
    with socket.create_connection(("127.0.0.1", port)) as target:
        client.sendall(head(200))
        while True:
            for ready in select.select([client, target], [], [])[0]:
                if not (data := ready.recv(65536)):
                    return False
                (target if ready is client else client).sendall(data)


def tree_site(pages, pause=0.0):
    """Routes of a site whose page n links to 2n, 2n+1 and home, with a few faults among them."""
    routes = {"/": page("Home", "/1", "/old", "/gone"), "/old": moved("/3")}
    for number in range(1, pages + 1):
        children = [f"/{child}" for child in (2 * number, 2 * number + 1) if child <= pages]
        image = f'<img src="/{number % 5}.png" alt="Picture {number}">'
        routes[f"/{number}"] = delayed(pause, page(f"Page {number}", *children, "/", body=image))
        routes[f"/{number % 5}.png"] = reply(b"\x89PNG", content_type="image/png")
    return routes
