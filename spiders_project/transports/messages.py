"""The crawl's request and response."""
from enum import Enum, auto
from typing import Any, Callable

from scrapy import Request
from scrapy.http import Response

from ..crawl.visit import Visit
from ..items import Exchange, Fault, now
from ..web.http.verdict import Chain
from ..web.urls import origin_of


class Want(Enum):
    """How much of an answer is downloaded."""

    STATUS = auto()
    TITLE = auto()  # a page, until its title and description are settled
    PAGE = auto()
    SITEMAP = auto()
    ROBOTS = auto()


class Fetch(Request):
    """One hop of a visit. Its URL is sent as it stands, where Request would rewrite it."""

    attributes = Request.attributes + ("visit", "want", "outside", "hops", "tries")

    def __init__(
        self,
        url: str,
        callback: Callable[..., Any] | None = None,
        *,
        visit: Visit,
        want: Want,
        outside: bool = False,
        hops: tuple[Exchange, ...] = (),
        tries: int = 0,
        **standard: Any,
    ) -> None:
        super().__init__(url, callback, **standard)
        self.origin = origin_of(url)
        self.visit = visit
        self.want = want
        self.outside = outside  # on another site than the one being crawled
        self.hops = hops  # the redirects that led here
        self.tries = tries

    def _set_url(self, url: str) -> None:
        self._url = url

    def follow_up(self, **changes: Any) -> "Fetch":
        """The next request of this visit. Credentials and cookies are decided afresh."""
        follow_up: Fetch = self.replace(**{"headers": None, "tries": 0, **changes})
        return follow_up


class Answer(Response):
    """What came of a fetch. A failure is an answer too, with a fault in its exchange."""

    def __init__(self, request: Fetch, exchange: Exchange, fault: Fault | None = None) -> None:
        super().__init__(exchange.url, exchange.status or 0, body=exchange.body, request=request)
        self.fetch = request
        self.exchange = exchange
        self.chain = Chain((*request.hops, exchange), fault)

    @classmethod
    def unsent(cls, request: Fetch, fault: Fault | None) -> "Answer":
        """For a request that was declined, or with no fault, ruled out by the options."""
        return cls(request, Exchange(request.url, fault=fault, fetched_at=now()))
