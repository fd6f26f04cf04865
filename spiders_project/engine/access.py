"""How a component finds the crawl that it serves."""
from scrapy.crawler import Crawler

from ..crawl.fetching import FetchingCrawl
from ..crawl.run import Crawl


def crawl_of(crawler: Crawler) -> Crawl:
    """Extensions are made before the spider, so they can ask only once it has opened."""
    crawl: Crawl = crawler.spider.crawl
    return crawl


def fetching_crawl_of(crawler: Crawler) -> FetchingCrawl:
    crawl = crawl_of(crawler)
    assert isinstance(crawl, FetchingCrawl)
    return crawl
