"""Holds a request until its host may be asked: by delays, Retry-After, its pace and its health."""
import asyncio
import random
import time
from typing import Awaitable

from scrapy import Spider
from scrapy.crawler import Crawler

from ..crawl.hosts.queues import Host, Hosts
from ..crawl.hosts.turns import Turns
from ..engine.access import fetching_crawl_of
from ..transports.messages import Answer, Fetch
from ..web.http.verdict import retry_after

LONGEST_CRAWL_DELAY = 60.0


class PacingMiddleware:
    def __init__(self, hosts: Hosts, turns: Turns, delay: float, randomise: bool) -> None:
        self._hosts = hosts
        self._turns = turns
        self._delay = delay
        self._randomise = randomise

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "PacingMiddleware":
        crawl, settings = fetching_crawl_of(crawler), crawler.settings
        delay = getattr(crawler.spider, "download_delay", settings.getfloat("DOWNLOAD_DELAY"))
        return cls(crawl.hosts, crawl.turns, delay, settings.getbool("RANDOMIZE_DOWNLOAD_DELAY"))

    def process_request(
        self, request: Fetch, spider: Spider
    ) -> Answer | Awaitable[Answer | None] | None:
        host = self._hosts.of(request)
        is_slowed = self._delay or host.crawl_delay or host.pace.gap or host.sleeping
        if is_slowed or host.health.is_holding or self._turns.closed_for(host.name):
            return self._wait_for_turn(request, host)
        return _let_go(request, host)

    def process_response(self, request: Fetch, response: Answer, spider: Spider) -> Answer:
        if response.exchange.method is None:
            return response
        host, wait = self._hosts.of(request), retry_after(response.exchange)
        host.answering = response.status > 0 and wait is None
        if wait and wait <= host.health.patience_seconds:
            self._turns.pause(host.name, wait)
            spider.crawler.stats.inc_value("pacing/pauses")
        return response

    async def _wait_for_turn(self, request: Fetch, host: Host) -> Answer | None:
        delay = self._delay * random.uniform(0.5, 1.5) if self._randomise else self._delay
        gap = max(delay, min(host.crawl_delay, LONGEST_CRAWL_DELAY))
        host.sleeping += 1
        try:
            while not host.health.refusal():
                if not request.is_test:
                    await host.health.wait_while_held()
                async with host.turnstile:
                    await self._sleep_until_open(host, gap)
                    if request.is_test or not host.health.is_holding:
                        break
            return _let_go(request, host)
        finally:
            host.sleeping -= 1
            self._hosts.review(host)

    async def _sleep_until_open(self, host: Host, gap: float) -> None:
        if (wait := host.sent_at + host.pace.gap - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        while not host.health.refusal() and (wait := await self._turns.take(host.name, gap)):
            if wait > 2 * gap:
                self._hosts.pausing.add(host.name)
            await asyncio.sleep(wait)
            self._hosts.pausing.discard(host.name)


def _let_go(request: Fetch, host: Host) -> Answer | None:
    if fault := host.health.refusal():
        return Answer.unsent(request, fault)
    host.sent_at = time.monotonic()
    host.health.on_wire.add(request)
    return None
