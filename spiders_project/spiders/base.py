"""What the spiders share. Each only names its kind of crawl, which does the work."""
from difflib import get_close_matches
from inspect import signature
from typing import Any, Iterator

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from ..arguments import DECLARED, Arguments
from ..arguments.config import with_config
from ..crawl.fetching import FetchingCrawl
from ..crawl.run import Crawl
from ..engine.components import add_components
from ..engine.fitting import fit_engine, use_reactors_loop
from ..engine.preflight import check_settings
from ..items import Row
from ..transports.messages import Answer


class RowSpider(Spider):
    crawl_class: type[Crawl]
    crawl: Crawl

    @classmethod
    def update_settings(cls, settings: Settings) -> None:
        super().update_settings(settings)
        add_components(settings, fetches=issubclass(cls.crawl_class, FetchingCrawl))
        check_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, **given: Any) -> "RowSpider":
        """Raises UserError before anything is requested or overwritten."""
        use_reactors_loop()
        given = with_config(given, crawler.settings)
        own = {name: given.pop(name) for name in list(given) if cls._is_own_argument(name)}
        spider: RowSpider = super().from_crawler(crawler, **own)
        if spider.start_urls and "url" not in given:
            given["url"] = spider.start_urls
        is_aside = cls.start_requests is not _NO_REQUESTS
        spider.crawl = cls.crawl_class(given, crawler.settings, is_aside)
        fit_engine(crawler, spider.crawl)
        return spider

    @classmethod
    def handles_request(cls, request: Request) -> bool:
        """Scrapy would go by the name, and hand `scrapy shell example.site` to `site`."""
        return False

    @property
    def arguments(self) -> Arguments:
        return self.crawl.arguments

    @property
    def extra_fields(self) -> dict[str, str]:
        return self.crawl.extra_fields

    def start_requests(self) -> Iterator[Request]:
        """The crawl's own requests come from its frontier."""
        return iter(())

    def parse(self, response: Answer) -> Iterator[Row]:
        """The rows that this response has completed: its own, and any that waited for it."""
        yield from response.rows

    @classmethod
    def _is_own_argument(cls, name: str) -> bool:
        """A user's subclass takes arguments as any spider does, unless one looks like a slip."""
        if cls.__dict__.get("crawl_class") or name.partition(".")[0] in (*DECLARED, "column"):
            return False
        is_declared = hasattr(cls, name) or name in signature(cls.__init__).parameters
        return not name.startswith("_") and (
            is_declared or not get_close_matches(name, DECLARED, 1, 0.8)
        )


_NO_REQUESTS = RowSpider.start_requests
