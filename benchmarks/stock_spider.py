"""The spider that one would write by hand, for `scrapy runspider`."""
from typing import Any

from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class StockSpider(CrawlSpider):
    name = "stock"
    rules = [Rule(LinkExtractor(allow=r"^http://127\.0\.0\.1:"), "parse_page", follow=True)]

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url])

    def parse_page(self, response: Response) -> dict[str, Any]:
        title = response.css("title::text").get() if hasattr(response, "encoding") else None
        return {"url": response.url, "status": response.status, "title": title}
