"""`scrapy crawl urls`: one row for each URL in a file."""
from ..crawl.listed import ListCrawl
from .base import RowSpider


class UrlsSpider(RowSpider):
    name = "urls"
    crawl_class = ListCrawl
