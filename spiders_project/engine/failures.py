"""A failed exchange as the exception that Scrapy's own downloader would have raised."""
from scrapy import Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.internet import error

from ..items import Fault
from ..transports.messages import Answer

_ERRORS = {
    "dns": error.DNSLookupError,
    "refused": error.ConnectionRefusedError,
    "timeout": error.TimeoutError,
    "tls": error.SSLError,
    "unreachable": error.NoRouteError,
    "protocol": error.ConnectionLost,
    "truncated": error.ConnectionLost,
}


def error_for(fault: Fault) -> Exception:
    found: Exception = _ERRORS.get(fault.reason, IgnoreRequest)(fault.detail)
    return found


def error_for_errback(answer: Answer, spider: Spider) -> Exception | None:
    """For a request of the spider's own, whose callback expects only success."""
    if fault := answer.chain.fault or answer.exchange.fault:
        return error_for(fault)
    request, settings = answer.fetch, spider.settings
    if request.option("handle_httpstatus_all") or settings.getbool("HTTPERROR_ALLOW_ALL"):
        return None
    everywhere = getattr(
        spider, "handle_httpstatus_list", settings.getlist("HTTPERROR_ALLOWED_CODES")
    )
    allowed = map(int, request.option("handle_httpstatus_list", everywhere))
    if 200 <= answer.status < 300 or answer.status in allowed:
        return None
    refusal: Exception = HttpError(answer, "Ignoring non-200 response")
    return refusal
