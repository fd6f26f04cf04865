"""Builds a request only when its host can take it; until then a URL is a plain value."""
from scrapy.core.scheduler import BaseScheduler

from ..spiders.fetching import FetchingSpider
from ..transports.messages import Fetch

# Fetching further ahead of the parsers would only fill memory.
_MOST_UNPARSED = 64


class HostScheduler(BaseScheduler):
    def open(self, spider: FetchingSpider) -> None:
        self._spider = spider

    def enqueue_request(self, request: Fetch) -> bool:
        self._spider.hosts.push(request, request.outside)
        return True

    def next_request(self) -> Fetch | None:
        spider = self._spider
        if spider.parsers.backlog >= _MOST_UNPARSED:
            return None
        if request := spider.hosts.pop(spider.request_for):
            return request
        spider.refill()
        return spider.hosts.pop(spider.request_for)

    def has_pending_requests(self) -> bool:
        return self._spider.hosts.queued > 0 or self._spider.has_work()
