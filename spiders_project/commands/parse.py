"""`scrapy parse URL`, which takes the site spider unless another is named or claims the URL."""
from argparse import Namespace

from scrapy import Request
from scrapy.commands import parse
from scrapy.utils.spider import spidercls_for_request


class Command(parse.Command):
    def set_spidercls(self, url: str, opts: Namespace) -> None:
        if not spidercls_for_request(self.crawler_process.spider_loader, Request(url)):
            opts.spider = opts.spider or "site"
        super().set_spidercls(url, opts)
        # It was named by the user, as a crawl's start is.
        self.settings.set("NAMED_URL", url, "cmdline")
