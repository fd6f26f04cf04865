"""Sends a GET again after a failure that may pass."""
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch
from .pacing import TOO_LONG_TO_WAIT

_PASSING_FAULTS = frozenset({"dns", "refused", "timeout", "truncated", "protocol"})
_TIMEOUTS_OF_A_DEAD_HOST = 6


class RetryMiddleware:
    def __init__(self, times: int, statuses: frozenset[int]) -> None:
        self._times = times
        self._statuses = statuses

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RetryMiddleware":
        settings = crawler.settings
        if not settings.getbool("RETRY_ENABLED"):
            raise NotConfigured
        statuses = frozenset(map(int, settings.getlist("RETRY_HTTP_CODES")))
        return cls(settings.getint("RETRY_TIMES"), statuses)

    def process_response(
        self, request: Fetch, response: Answer, spider: FetchingSpider
    ) -> Fetch | Answer:
        fault = response.exchange.fault
        host = spider.hosts.get(request.url, request.outside)
        unanswered = fault and fault.reason == "timeout" and not response.status
        host.timeouts = host.timeouts + 1 if unanswered else 0
        may_pass = fault.reason in _PASSING_FAULTS if fault else response.status in self._statuses
        if not may_pass or request.method == "HEAD" or request.tries >= self._times:
            return response
        if TOO_LONG_TO_WAIT in response.flags or host.timeouts > _TIMEOUTS_OF_A_DEAD_HOST:
            return response
        spider.count("retry/count")
        return request.follow_up(tries=request.tries + 1)
