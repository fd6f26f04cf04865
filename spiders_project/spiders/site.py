"""`scrapy crawl site`: one row for every URL of a site."""
from ..crawl.site import SiteCrawl
from .base import RowSpider


class SiteSpider(RowSpider):
    name = "site"
    crawl_class = SiteCrawl
