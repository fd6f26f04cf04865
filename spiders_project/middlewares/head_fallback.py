"""Confirms any failure of HEAD with a GET, because many servers mishandle HEAD."""
from typing import Callable

from scrapy import Spider
from scrapy.crawler import Crawler

from ..engine.access import fetching_crawl_of
from ..transports.messages import Answer, Fetch
from ..visits import Visit
from ..web.http.media import leads_nowhere
from ..web.http.verdict import fault_of


class HeadFallbackMiddleware:
    def __init__(self, request_for: Callable[[Visit], Fetch]) -> None:
        self._request_for = request_for

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "HeadFallbackMiddleware":
        return cls(fetching_crawl_of(crawler).request_for)

    def process_response(self, request: Fetch, response: Answer, spider: Spider) -> Fetch | Answer:
        if request.method != "HEAD" or request.visit is None:
            return response
        if not fault_of(response.chain) and not leads_nowhere(response.exchange):
            return response
        if not any(exchange.method for exchange in response.chain.exchanges):
            return response  # declined before anything was sent
        spider.crawler.stats.inc_value("head_fallback/count")
        # From the original URL: HEAD may have been redirected where GET is not.
        return self._request_for(request.visit).follow_up(method="GET")
