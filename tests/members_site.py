"""A members' area behind a login form, with sessions that a test can end."""
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from .servers import html

PASSWORD = "pa:ss wörd&7"
AUTH = f"ann:{PASSWORD}"
FORM = """<form action=/search><input name=q></form>
<form method=post action=/join><input type=password name=a><input type=password name=b></form>
<form method=POST><input type=hidden name=token value=t0ken><input type=email name=who>
<input type=Password name=word><input type=checkbox name=remember>
<button name=go value=in>Log in</button></form>"""


class MembersSite(socketserver.ThreadingTCPServer):
    """Page n links to 2n and 2n+1. Sessions end as the counts of pages in `endings` are served."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, pages=30):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.url, self.login = self.origin + "/", self.origin + "/login"
        self.pages, self.form = pages, FORM
        self.when_shut = (302, "", ("Location", "/login"))
        self.sessions, self.endings, self.posts, self.served = set(), set(), [], 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def answer(self, path, cookies, posted):
        if posted is not None:
            self.posts.append(posted)
            is_right = (posted.get("who"), posted.get("word")) == ("ann", PASSWORD)
            if is_right and posted.get("token") == cookies.get("token") == "t0ken":
                self.sessions.add(session := f"s3ssion{len(self.posts)}")
                return 303, "", ("Location", "/"), ("Set-Cookie", f"id={session}; HttpOnly")
        if path == "/login":
            return 200, html("Log in", body=self.form), ("Set-Cookie", "token=t0ken")
        if not (path[1:] or "1").isdigit():
            return 404, ""
        if cookies.get("id") not in self.sessions:
            return self.when_shut
        self.served += 1
        if self.served in self.endings:
            self.sessions.clear()
        number = int(path[1:] or 1)
        children = [each for each in (2 * number, 2 * number + 1) if each <= self.pages]
        return 200, html(f"Page {number}", *children), ("Set-Cookie", f"id={cookies['id']}")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self, posted=None):
        pairs = (each.strip().partition("=") for each in self.headers.get("Cookie", "").split(";"))
        with self.server.lock:
            cookies = {name: value for name, _, value in pairs}
            status, body, *headers = self.server.answer(self.path, cookies, posted)
        self.send_response(status)
        for header in [*headers, ("Content-Type", "text/html; charset=utf-8")]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.do_GET(dict(parse_qsl(body, keep_blank_values=True)))

    def log_message(self, *words):
        pass
