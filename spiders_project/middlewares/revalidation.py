"""With `since`, asks only whether a URL has changed, or does not ask at all."""
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..crawl.earlier import EarlierCrawl
from ..engine.access import fetching_crawl_of
from ..transports.messages import Answer, Fetch

_CONDITIONS = {"If-None-Match": "etag", "If-Modified-Since": "last_modified_header"}


class RevalidationMiddleware:
    def __init__(self, earlier: EarlierCrawl) -> None:
        self._earlier = earlier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RevalidationMiddleware":
        earlier = fetching_crawl_of(crawler).earlier
        if earlier is None:
            raise NotConfigured
        return cls(earlier)

    def process_request(self, request: Fetch, spider: Spider) -> Answer | None:
        if request.visit is None or request.option("download_whole"):
            return None
        if not request.hops and (line := self._earlier.recent_check(request)):
            answer = Answer.unsent(request, None)
            answer.exchange.carried = line
            return answer
        if known := self._earlier.to_revalidate(request):
            for header, field in _CONDITIONS.items():
                if value := getattr(known, field):
                    request.headers[header] = value
        return None

    def process_response(self, request: Fetch, response: Answer, spider: Spider) -> Fetch | Answer:
        if response.status != 304 or not any(name in request.headers for name in _CONDITIONS):
            return response
        if not self._earlier.carry_over(request, response.exchange):
            return request.follow_up(meta={**request.meta, "download_whole": True})
        spider.crawler.stats.inc_value("since/unchanged")
        return Answer(request, response.exchange)
