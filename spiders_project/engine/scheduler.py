"""Builds a request only when its host can take it; until then a URL is a plain value."""
from scrapy import signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.request import request_fingerprint

from ..transports.messages import Fetch
from ..visits import Visit
from .access import fetching_crawl_of
from .signals import LeanSignals


class HostScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawl = fetching_crawl_of(crawler)
        self._hosts = self._crawl.hosts
        self._crawler = crawler
        self._signals = LeanSignals(crawler.signals)
        self._seen: set[str] = set()  # of the spider's own requests; the frontier knows the others

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "HostScheduler":
        return cls(crawler)

    def __len__(self) -> int:
        return self._hosts.queued

    def enqueue_request(self, request: Fetch) -> bool:
        if not (request.visit or request.dont_filter or request.is_follow_up):
            if (fingerprint := request_fingerprint(request)) in self._seen:
                self._crawler.stats.inc_value("dupefilter/filtered")
                return False
            self._seen.add(fingerprint)
        self._crawler.stats.inc_value("scheduler/enqueued")
        self._hosts.push(request, request.outside)
        return True

    def next_request(self) -> Fetch | None:
        if self._crawl.reader.pool.is_swamped:  # fetching further ahead would only fill memory
            return None
        request = self._hosts.pop(self._request_for)
        if request is None:
            self._crawl.refill()
            request = self._hosts.pop(self._request_for)
        if request:
            self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def has_pending_requests(self) -> bool:
        return self._hosts.queued > 0 or self._crawl.has_work

    def _request_for(self, visit: Visit) -> Fetch:
        request, crawler = self._crawl.request_for(visit), self._crawler
        self._signals.send_catch_log(
            signals.request_scheduled, request=request, spider=crawler.spider
        )
        crawler.stats.inc_value("scheduler/enqueued")
        return request
