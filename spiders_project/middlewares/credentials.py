"""Adds `auth` and the user's own headers to requests for the start origins, and to no others."""
from base64 import b64encode
from urllib.parse import unquote

from scrapy import Spider
from scrapy.crawler import Crawler

from ..crawl.session import Session
from ..engine.access import fetching_crawl_of
from ..transports.messages import Fetch
from ..web.urls import credentials_of


class CredentialsMiddleware:
    def __init__(self, session: Session) -> None:
        self._session = session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "CredentialsMiddleware":
        return cls(fetching_crawl_of(crawler).session)

    def process_request(self, request: Fetch, spider: Spider) -> None:
        session = self._session
        at_home = request.origin in session.origins
        for name, value in (session.headers if at_home else session.public_headers).items():
            if name.lower() == "cookie" and (in_browser := request.headers.get(name)):
                request.headers[name] = value.encode() + b"; " + in_browser
            request.headers.setdefault(name, value)
        # A link may carry credentials of its own, which a browser would send for it.
        credentials = at_home and session.basic_auth
        if not credentials and "@" in request.url:
            credentials = unquote(credentials_of(request.url))
        if credentials:
            user, _, password = credentials.partition(":")
            request.headers["Authorization"] = b"Basic " + b64encode(f"{user}:{password}".encode())
