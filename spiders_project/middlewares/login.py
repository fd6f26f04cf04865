"""Keeps a login that was lost from turning into rows."""
from typing import Awaitable

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ..crawl.hosts.queues import Hosts
from ..crawl.session import Session
from ..engine.access import fetching_crawl_of
from ..transports.messages import Answer, Fetch


class LoginMiddleware:
    def __init__(self, session: Session, hosts: Hosts) -> None:
        self._session = session
        self._hosts = hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "LoginMiddleware":
        crawl = fetching_crawl_of(crawler)
        if not crawl.session.is_logged_in:
            raise NotConfigured
        return cls(crawl.session, crawl.hosts)

    def process_response(
        self, request: Fetch, response: Answer, spider: Spider
    ) -> Answer | Awaitable[Fetch | Answer]:
        if request.visit is None or request.outside or not self._session.is_in_doubt(response):
            return response
        self._hosts.release(request)
        return self._confirm(request, response)

    async def _confirm(self, request: Fetch, response: Answer) -> Fetch | Answer:
        was_renewed = await self._session.confirm(response.exchange)
        return request.follow_up() if was_renewed else response
