"""`scrapy crawl replay`: rows from a crawl folder's archive, or from any WARC file."""
from ..crawl.stored import ReplayCrawl
from .base import RowSpider


class ReplaySpider(RowSpider):
    name = "replay"
    crawl_class = ReplayCrawl
