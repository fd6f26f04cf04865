"""Adds `auth` and the user's own headers to requests for the start origins, and to no others."""
from base64 import b64encode
from urllib.parse import unquote

from scrapy.crawler import Crawler

from ..spiders.fetching import FetchingSpider
from ..transports.messages import Fetch
from ..web.urls import credentials_of

_NEVER_SECRET = ("accept", "accept-language", "user-agent", "from")


class CredentialsMiddleware:
    def __init__(self, headers: dict[str, str]) -> None:
        self._at_home = headers
        self._elsewhere = {name: headers[name] for name in headers if name.lower() in _NEVER_SECRET}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "CredentialsMiddleware":
        return cls(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"))

    def process_request(self, request: Fetch, spider: FetchingSpider) -> None:
        at_home = request.origin in spider.start_origins
        if headers := self._at_home if at_home else self._elsewhere:
            request.headers.update(headers)
        # A link may carry credentials of its own, which a browser would send for it.
        credentials = (at_home and spider.arguments.auth) or unquote(credentials_of(request.url))
        if credentials:
            user, _, password = credentials.partition(":")
            request.headers["Authorization"] = b"Basic " + b64encode(f"{user}:{password}".encode())
