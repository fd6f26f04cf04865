"""The crawl's request and response: Scrapy's own, with what a row needs beside them."""
from enum import Enum, auto
from functools import cached_property
from typing import Any, Awaitable, Callable, Iterable

from scrapy import Request
from scrapy.http import Headers, HtmlResponse, Response

from ..items import Exchange, Fault, Row, now
from ..visits import Kind, Visit
from ..web.encodings.charset import decode_page
from ..web.encodings.webcodecs import python_codec
from ..web.http.media import head_of, may_be_page, starts_like_page
from ..web.http.verdict import Chain
from ..web.urls import origin_of, resolve


class Want(Enum):
    """How much of an answer is downloaded."""

    STATUS = auto()
    TITLE = auto()  # a page, until its title and description are known
    PAGE = auto()
    STYLESHEET = auto()
    PAGE_OR_STYLESHEET = auto()
    SITEMAP = auto()
    ROBOTS = auto()
    BODY = auto()  # whatever its type and status, as any Scrapy request expects


class Fetch(Request):
    """One hop of a visit. Its URL is sent as it stands, where Request would rewrite it."""

    attributes = Request.attributes + ("visit", "want", "outside", "hops", "failures", "is_test")

    def __init__(
        self,
        url: str,
        callback: Callable[..., Any] | None = None,
        *,
        visit: Visit | None = None,
        want: Want = Want.BODY,
        outside: bool = False,
        hops: tuple[Exchange, ...] = (),
        failures: int = 0,
        is_test: bool = False,
        **standard: Any,
    ) -> None:
        super().__init__(url, callback, **standard)
        self.origin = origin_of(url)
        self.visit = visit  # None for a request that gets no row, such as robots.txt's
        self.want = want
        self.outside = outside  # on another site than the one being crawled
        self.hops = hops  # the redirects that led here
        self.failures = failures  # of this hop, so far
        self.is_test = is_test  # of the host's health, so it goes while all others are held
        self.is_follow_up = False
        self.given_headers = standard.get("headers")  # before any middleware added to them

    @classmethod
    def of(cls, request: Request, **values: Any) -> "Fetch":
        """For a plain request from a user's spider or middleware."""
        if isinstance(request, Fetch):
            return request
        standard = {name: getattr(request, name) for name in Request.attributes}
        standard["url"] = resolve(request.url) or request.url
        return cls(**standard, **values)

    @property
    def kind(self) -> Kind | None:
        return self.visit.kind if self.visit else None

    def option(self, name: str, default: Any = None) -> Any:
        """A value in `meta`, which is not made for the asking."""
        return self._meta.get(name, default) if self._meta else default

    def follow_up(self, **changes: Any) -> "Fetch":
        """The next request of this visit. Credentials and cookies are decided afresh."""
        stays = origin_of(changes.get("url", self.url)) == self.origin
        fresh = {"headers": self.given_headers if stays else None, "failures": 0, "is_test": False}
        if not stays:
            fresh["cookies"] = None
        follow_up: Fetch = self.replace(**{**fresh, **changes})
        follow_up.is_follow_up = True
        return follow_up

    def _set_url(self, url: str) -> None:
        self._url = url


class Answer(HtmlResponse):
    """What came of a fetch. A failure is an answer too, with a fault in its exchange.

    `headers` and `text` are made only if a user's code asks for them.
    """

    certificate = ip_address = protocol = _cached_selector = None
    rows: Iterable[Row] = ()  # those that this answer has completed, for the callback

    def __init__(self, request: Fetch, exchange: Exchange, fault: Fault | None = None) -> None:
        self._url, self._body = exchange.url, exchange.body or b""
        self.status = exchange.status or 0
        self.flags: list[str] = []
        self.request = self.fetch = request
        self.exchange = exchange
        self.chain = Chain((*request.hops, exchange), fault)

    @classmethod
    def unsent(cls, request: Fetch, fault: Fault | None) -> "Answer":
        """For a request that was declined, or with no fault, ruled out by the options."""
        return cls(request, Exchange(request.url, fault=fault, fetched_at=now()))

    @classmethod
    def of(cls, response: Response, request: Fetch, earlier: "Answer | None" = None) -> "Answer":
        """For a response that a user's middleware has made, replaced or looked into."""
        if isinstance(response, Answer) and response.is_as_received():
            return response
        headers = {
            name.decode("latin-1").lower(): [value.decode("latin-1") for value in values]
            for name, values in response.headers.items()
        }
        if "content-type" not in headers and isinstance(response, HtmlResponse) and not earlier:
            headers["content-type"] = [f"text/html; charset={response.encoding}"]
        exchange = Exchange(request.url, request.method, response.status or None, fetched_at=now())
        exchange.head, exchange.headers = head_of(response.status, headers), headers
        exchange.wire = response.body
        is_page = may_be_page(exchange) and starts_like_page(exchange, response.body)
        if earlier and response.body == earlier.body:
            exchange.body, exchange.partial = earlier.exchange.body, earlier.exchange.partial
            exchange.carried = earlier.exchange.carried
        elif request.want is not Want.STATUS and (is_page or request.want is not Want.PAGE):
            exchange.body = response.body
        if earlier:
            exchange.elapsed_ms = earlier.exchange.elapsed_ms
            exchange.fault = earlier.exchange.fault if response.status == earlier.status else None
            exchange.method = earlier.exchange.method if exchange.fault else request.method
        return cls(request, exchange, earlier.chain.fault if earlier else None)

    def is_as_received(self) -> bool:
        same_headers = "headers" not in vars(self) or self.headers == self._received_headers()
        return same_headers and self.status == (self.exchange.status or 0)

    @cached_property
    def headers(self) -> Headers:
        return self._received_headers()

    @property
    def encoding(self) -> str:
        return python_codec(self._decoded[1])

    @property
    def text(self) -> str:
        return self._decoded[0]

    def replace(self, **changes: Any) -> Response:
        values = {name: getattr(self, name) for name in HtmlResponse.attributes}
        if isinstance(changes.get("body"), str) and "encoding" not in changes:
            changes["encoding"] = "utf-8"  # which a page's bytes show, whatever its label
        return changes.pop("cls", HtmlResponse)(**{**values, **changes})

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        text, choice = decode_page(
            self.body, self.exchange.header("content-type"), None, url=self.url
        )
        return text, choice.encoding

    def _received_headers(self) -> Headers:
        """Less Content-Encoding, since the body is decompressed."""
        headers = self.exchange.headers
        return Headers({k: headers[k] for k in headers if k != "content-encoding"}, "latin-1")


Download = Callable[[Fetch], Awaitable[Answer]]  # through all the middlewares, ahead of the queues
