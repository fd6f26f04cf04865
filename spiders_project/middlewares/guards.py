"""Declines URLs that are invalid, look like a trap or would act, before any request."""
from scrapy import Spider
from scrapy.crawler import Crawler

from ..crawl.session import Session
from ..engine.access import fetching_crawl_of
from ..items import Fault
from ..transports.messages import Answer, Fetch, Want
from ..visits import START
from ..web.traps import MAX_CLICKS, MAX_REPEATS, repeats_itself

_UNSAFE = Fault("unsafe", "The link may log out or change something, and the crawl is logged in.")


class UrlGuardMiddleware:
    def __init__(self, longest_url: int, session: Session) -> None:
        self._longest_url = longest_url
        self._session = session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "UrlGuardMiddleware":
        return cls(crawler.settings.getint("URLLENGTH_LIMIT"), fetching_crawl_of(crawler).session)

    def process_request(self, request: Fetch, spider: Spider) -> Answer | None:
        fault = self._objection_to(request)
        return Answer.unsent(request, fault) if fault else None

    def _objection_to(self, request: Fetch) -> Fault | None:
        if request.origin is None:
            return Fault("invalid-url", "A browser would not accept this as a URL.")
        if 0 < self._longest_url < len(request.url):
            return Fault("trap", f"The URL is over {self._longest_url:,} characters long.")
        visit = request.visit
        if visit and visit.distance != START and self._session.is_unsafe(request.url):
            return _UNSAFE
        # Only a page or a stylesheet that was found by a link can lead on and on.
        if visit and visit.leads_on and visit.referrer and request.want is not Want.STATUS:
            if visit.distance.clicks > MAX_CLICKS:
                return Fault("trap", f"The page is over {MAX_CLICKS:,} clicks deep.")
            if repeats_itself(request.url):
                return Fault("trap", f"Part of the path repeats more than {MAX_REPEATS} times.")
        return None
