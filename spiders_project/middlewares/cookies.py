"""Keeps cookies as a browser does. Scrapy's own middleware would download the suffix list."""
import re
import warnings
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.request import Request as CookieRequest

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch
from ..web.http.media import header_text
from ..web.suffixes import is_public_suffix
from ..web.urls import target_of

_MOST_PER_SITE = 180
_LONGEST = 4096
# Browsers treat loopback as secure, and accept its name as a domain. The jar does neither.
_LOOPBACK = re.compile(r"^http(?=://(?:localhost|127\.0\.0\.1|\[::1\])[:/])")
_LOOPBACK_DOMAIN = re.compile(r";\s*domain=\.?localhost\s*(?=;|$)", re.I)


class CookiesMiddleware:
    def __init__(self) -> None:
        # A jar a site: looking for one request's cookies takes a pass over a whole jar.
        self._jars: dict[str, CookieJar] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "CookiesMiddleware":
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Fetch, spider: FetchingSpider) -> None:
        if self._jars and (jar := self._jars.get(_site_of(request))):
            asking = _as_urllib(request)
            jar.add_cookie_header(asking)
            if cookies := asking.get_header("Cookie"):
                given = request.headers.getlist("Cookie")
                request.headers["Cookie"] = b"; ".join([*given, cookies.encode()])

    def process_response(self, request: Fetch, response: Answer, spider: FetchingSpider) -> Answer:
        if values := response.exchange.headers.get("set-cookie"):
            jar = self._jars.setdefault(_site_of(request), CookieJar(_Policy()))
            answer: Any = _SetCookies(values)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a malformed date makes the jar print a traceback
                jar.extract_cookies(answer, _as_urllib(request))
            # A site that sets new names without end would make every request too large.
            for cookie in list(jar)[:-_MOST_PER_SITE]:
                jar.clear(cookie.domain, cookie.path, cookie.name)
        return response


class _Policy(DefaultCookiePolicy):
    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok(self, cookie: Cookie, request: CookieRequest) -> bool:
        if cookie.domain_specified and is_public_suffix(cookie.domain.lstrip(".")):
            return False
        return super().set_ok(cookie, request)


class _SetCookies:
    """As much of a urllib response as a cookie jar reads."""

    def __init__(self, values: list[str]) -> None:
        self._headers = Message()
        for value in map(header_text, values):
            if len(value) <= _LONGEST and value.isprintable():
                self._headers["Set-Cookie"] = _LOOPBACK_DOMAIN.sub("", value)

    def info(self) -> Message:
        return self._headers


def _site_of(request: Fetch) -> str:
    return ".".join(request.origin.host.split(".")[-2:]) if request.origin else ""


def _as_urllib(request: Fetch) -> CookieRequest:
    return CookieRequest(_LOOPBACK.sub("https", f"{request.origin}{target_of(request.url)}"))
