"""Keeps to DOWNLOAD_DELAY, Crawl-delay and Retry-After, host by host."""
import asyncio
import random
import time
from typing import Awaitable

from scrapy.crawler import Crawler

from ..crawl.hosts.queues import Host
from ..items import Exchange
from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch
from ..web.http.verdict import epoch_seconds

MAX_WAIT = 60.0
TOO_LONG_TO_WAIT = "too long to wait"
_MOST_PAUSES_IN_A_ROW = 6
_UNSTATED_WAIT = 1.0


class PacingMiddleware:
    def __init__(self, delay: float, randomise: bool) -> None:
        self._delay = delay
        self._randomise = randomise

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "PacingMiddleware":
        settings = crawler.settings
        return cls(
            settings.getfloat("DOWNLOAD_DELAY"), settings.getbool("RANDOMIZE_DOWNLOAD_DELAY")
        )

    def process_request(self, request: Fetch, spider: FetchingSpider) -> Awaitable[None] | None:
        host = spider.hosts.get(request.url, request.outside)
        delay = self._delay * random.uniform(0.5, 1.5) if self._randomise else self._delay
        gap = max(delay, min(host.crawl_delay, MAX_WAIT))
        if host.sleeping or spider.turns.take_turn(host.name, gap):
            return self._wait_for_turn(host, gap, spider)
        return None

    def process_response(self, request: Fetch, response: Answer, spider: FetchingSpider) -> Answer:
        if response.exchange.method is None:
            return response
        host = spider.hosts.get(request.url, request.outside)
        wait = _wait_asked_by(response.exchange)
        # A host that asks for a pause also gets fewer connections, until it answers normally.
        host.answering = response.exchange.status is not None and wait is None
        if wait is None:
            host.pauses = 0
        elif wait > MAX_WAIT or host.pauses >= _MOST_PAUSES_IN_A_ROW:
            response.flags.append(TOO_LONG_TO_WAIT)
        else:
            # Requests that were under way together are refused together, and count once.
            host.pauses += not spider.turns.take_turn(host.name, 0)
            spider.turns.pause(host.name, wait)
            spider.count("pacing/pauses")
        return response

    async def _wait_for_turn(self, host: Host, gap: float, spider: FetchingSpider) -> None:
        host.turnstile = host.turnstile or asyncio.Lock()
        host.sleeping += 1
        try:
            async with host.turnstile:
                while wait := spider.turns.take_turn(host.name, gap):
                    await asyncio.sleep(wait)
        finally:
            host.sleeping -= 1
            spider.hosts.review(host)


def _wait_asked_by(exchange: Exchange) -> float | None:
    if exchange.status not in (429, 503):
        return None
    asked = exchange.header("retry-after") or ""
    if asked.isascii() and asked.replace(".", "", 1).isdigit():
        return float(asked)
    if until := epoch_seconds(asked):
        # By the server's own clock where it shows one, as the two may differ.
        return max(0, until - (epoch_seconds(exchange.header("date") or "") or time.time()))
    return _UNSTATED_WAIT if exchange.status == 429 else None
