"""A scrapy-playwright spider that takes each page's title, and follows its links."""
import shutil
from typing import Any, Iterator

from scrapy import Request, Spider


class PlaywrightSpider(Spider):
    name = "playwright"
    url: str
    custom_settings = {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "TWISTED_REACTOR": "twisted.internet.asyncioreactor.AsyncioSelectorReactor",
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": shutil.which("chromium")},
        "PLAYWRIGHT_ABORT_REQUEST": lambda request: request.resource_type in ("image", "font"),
    }

    def start_requests(self) -> Iterator[Request]:
        yield self._request(self.url)

    def parse(self, response: Any) -> Iterator[Any]:
        yield {"url": response.url, "status": 200, "title": response.css("title::text").get()}
        for href in response.css("a::attr(href)").getall():
            yield self._request(response.urljoin(href))

    def _request(self, url: str) -> Request:
        from scrapy_playwright.page import PageMethod

        wait = [PageMethod("wait_for_selector", "h1")]
        return Request(url, meta={"playwright": True, "playwright_page_methods": wait})
