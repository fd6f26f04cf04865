"""Tells each host's health of every answer, and sends a request again when that says so."""
from typing import Awaitable

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..crawl.hosts.queues import Hosts
from ..engine.access import fetching_crawl_of
from ..items import Fault
from ..transports.messages import Answer, Fetch


class RetryMiddleware:
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RetryMiddleware":
        if not crawler.settings.getbool("RETRY_ENABLED"):
            raise NotConfigured
        return cls(fetching_crawl_of(crawler).hosts)

    def process_response(
        self, request: Fetch, response: Answer, spider: Spider
    ) -> Answer | Awaitable[Fetch | Answer]:
        exchange, health = response.exchange, self._hosts.of(request).health
        if exchange.method is None:
            return response
        if not self._hosts.patience.may_pass(exchange):
            health.note_success(request, exchange)
        elif request.method != "HEAD" and not request.option("dont_retry"):
            # A failed HEAD says nothing of the host: the GET that confirms it will.
            decision = health.report(request, exchange)
            self._hosts.release(request)
            return self._act_on(decision, response, spider)
        return response

    async def _act_on(
        self, decision: Awaitable[Fetch | Fault | None], response: Answer, spider: Spider
    ) -> Fetch | Answer:
        decided = await decision
        if isinstance(decided, Fetch):
            spider.crawler.stats.inc_value("retry/count")
            return decided
        spider.crawler.stats.inc_value("retry/max_reached")
        return Answer(response.fetch, response.exchange, decided) if decided else response
