"""`scrapy crawl folder`: one row for each saved HTML file."""
from ..crawl.stored import FolderCrawl
from .base import RowSpider


class FolderSpider(RowSpider):
    name = "folder"
    crawl_class = FolderCrawl
