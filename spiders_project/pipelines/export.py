"""Stores each row, in the crawl folder or in Redis, and completes the folder at the end."""
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ..errors import UserError
from ..items import Row
from ..spiders.base import RowSpider


class ExportPipeline:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "ExportPipeline":
        pipeline = cls()
        crawler.signals.connect(pipeline.complete_folder, signals.spider_closed)
        return pipeline

    def process_item(self, row: Row, spider: RowSpider) -> Row:
        try:
            stored = spider.store(row)
        except (OSError, UserError) as error:
            spider.fail(error)
            raise DropItem("it could not be stored") from None
        if not stored:
            raise DropItem("another worker has stored it")
        spider.tally.add(row)
        spider.count("item_scraped_count")
        return row

    def complete_folder(self, spider: RowSpider, reason: str) -> None:
        if folder := spider.folder:
            from ..reports.closing import complete  # the report's templates are slow to load

            finished = reason == "finished" and not spider.was_interrupted
            try:
                complete(folder, finished, spider.limited_by(), spider.tally)
            except (OSError, UserError) as error:
                spider.fail(error)
