"""Serves the sample site on loopback until the process ends."""
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from .content import NEIGHBOUR, Reply, shop


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, answers_head: bool) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.answers_head = answers_head
        self.replies: dict[str, Reply] = {}
        Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The crawler hangs up on bodies that it does not need."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    server_version, sys_version = "Sample", ""
    wbufsize = -1

    def do_GET(self) -> None:
        self.wfile.write(self._send_head(self._reply()).body)

    def do_HEAD(self) -> None:
        self._send_head(self._reply() if self.server.answers_head else Reply(405, {}))

    def log_message(self, format: str, *values: Any) -> None:
        pass

    def _reply(self) -> Reply:
        return self.server.replies.get(self.path, Reply(404, {}))

    def _send_head(self, reply: Reply) -> Reply:
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": str(len(reply.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        return reply


def start_sample_site() -> str:
    """Returns its home page's URL."""
    site, neighbour = _Server(answers_head=True), _Server(answers_head=False)
    site.replies, neighbour.replies = shop(site.address, neighbour.address), NEIGHBOUR
    os.environ["no_proxy"] = "*"  # no proxy could reach it
    return f"{site.address}/"
