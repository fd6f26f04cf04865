"""Keeps cookies as a browser does. Scrapy's own middleware would download the suffix list."""
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..engine.access import fetching_crawl_of
from ..transports.messages import Answer, Fetch
from ..web.http.cookies import LONGEST_HEADER, CookieJar


class CookiesMiddleware:
    def __init__(self, jar: CookieJar) -> None:
        self._jars: dict[object, CookieJar] = {None: jar}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "CookiesMiddleware":
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(fetching_crawl_of(crawler).session.jar)

    def process_request(self, request: Fetch, spider: Spider) -> None:
        jar = self._jar_for(request)
        if jar is None:
            return
        if request.cookies:
            jar.take(request.url, _as_set_cookie(request.cookies), 0)
        if jar:
            given = b"; ".join(request.headers.getlist("Cookie"))
            cookies = jar.cookies_for(request.url, LONGEST_HEADER - len(given))
            # A server that renews a given cookie expects the new value alone.
            renewed = {bytes(cookie).partition(b"=")[0] for cookie in cookies}
            kept = [pair for pair in given.split(b"; ") if pair.partition(b"=")[0] not in renewed]
            if cookies:
                pairs = [*filter(None, kept), *map(bytes, cookies)]
                request.headers["Cookie"] = b"; ".join(pairs)

    def process_response(self, request: Fetch, response: Answer, spider: Spider) -> Answer:
        if (
            "set-cookie" in response.exchange.headers
            and (jar := self._jar_for(request)) is not None
        ):
            jar.take_from(response.exchange)
        return response

    def _jar_for(self, request: Fetch) -> CookieJar | None:
        if request.option("dont_merge_cookies"):
            return None
        key = request.option("cookiejar")
        if key not in self._jars:
            self._jars[key] = CookieJar()
        return self._jars[key]


def _as_set_cookie(given: dict[str, str] | list[dict[str, str]]) -> list[str]:
    """Either form that a Scrapy request takes."""
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    return [
        f"{each['name']}={each['value']}; path={each.get('path', '/')}"
        f"; domain={each.get('domain', '')}"
        for each in given
    ]
