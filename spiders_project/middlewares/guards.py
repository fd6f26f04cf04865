"""Declines URLs that are invalid or look like a trap, before any request."""
from ..items import Fault
from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch, Want
from ..web.traps import MAX_CLICKS, MAX_REPEATS, MAX_URL_LENGTH, repeats_itself


class UrlGuardMiddleware:
    def process_request(self, request: Fetch, spider: FetchingSpider) -> Answer | None:
        fault = _objection_to(request)
        return Answer.unsent(request, fault) if fault else None


def _objection_to(request: Fetch) -> Fault | None:
    if request.origin is None:
        return Fault("invalid-url", "A browser would not accept this as a URL.")
    if len(request.url) > MAX_URL_LENGTH:
        return Fault("trap", f"The URL is over {MAX_URL_LENGTH:,} characters long.")
    # Only a page that was found by a link can lead on and on.
    if request.want is Want.PAGE and request.visit.referrer:
        if request.visit.clicks > MAX_CLICKS:
            return Fault("trap", f"The page is over {MAX_CLICKS:,} clicks deep.")
        if repeats_itself(request.url):
            return Fault("trap", f"Part of the path repeats more than {MAX_REPEATS} times.")
    return None
