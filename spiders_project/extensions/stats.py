"""Scrapy's core stats. The engine counts items and responses itself, which needs no signal."""
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats


class Stats(CoreStats):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Stats":
        stats = cls(crawler.stats)
        crawler.signals.connect(stats.spider_opened, signals.spider_opened)
        crawler.signals.connect(stats.spider_closed, signals.spider_closed)
        crawler.signals.connect(stats.item_dropped, signals.item_dropped)
        return stats
