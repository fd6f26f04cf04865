"""Confirms any failure of HEAD with a GET, because many servers mishandle HEAD."""
from ..spiders.fetching import FetchingSpider
from ..transports.messages import Answer, Fetch
from ..web.http.verdict import fault_of


class HeadFallbackMiddleware:
    def process_response(
        self, request: Fetch, response: Answer, spider: FetchingSpider
    ) -> Fetch | Answer:
        if request.method != "HEAD" or not fault_of(response.chain):
            return response
        if not any(exchange.method for exchange in response.chain.exchanges):
            return response  # declined before anything was sent
        spider.count("head_fallback/count")
        # From the original URL: HEAD may have been redirected where GET is not.
        return spider.request_for(request.visit).follow_up(method="GET")
