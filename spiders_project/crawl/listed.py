"""A crawl of the URLs in a file. No link is followed."""
from itertools import islice
from typing import Iterable, Iterator

from ..errors import UserError
from ..items import Row
from ..transports.messages import Answer, Want
from ..visits import Visit
from .fetching import FetchingCrawl

# Enough that a list sorted by host still keeps many hosts busy.
_MOST_QUEUED = 50_000
_QUEUED_AT_ONCE = 1000
_WANTS = {"status": Want.STATUS, "title": Want.TITLE, "all": Want.PAGE}


class ListCrawl(FetchingCrawl):
    spider = "urls"
    has_independent_hosts = True

    def configure(self) -> None:
        from ..inputs.url_list import read_urls  # every `scrapy` run imports every spider

        super().configure()
        arguments = self.arguments
        if arguments.columns and arguments.read == "status":
            raise UserError(
                "The argument read=status downloads no page, so it cannot fill a column."
            )
        self._list = read_urls(arguments)
        self._total = len(self._list)
        self._unsent: Iterator[str] = iter(())

    async def work(self) -> None:
        arguments = self.arguments
        needs_whole = self.extra_fields or arguments.text or arguments.render != "never"
        is_partial = arguments.read == "title"
        self._want = Want.PAGE if needs_whole and is_partial else _WANTS[arguments.read]
        for row in self.earlier_rows():
            self._list.discard(row.url)
            self.remember_host(row)
        self._unsent = iter(self._list)
        self.refill()

    def refill(self) -> None:
        while self.hosts.queued < _MOST_QUEUED and self.hosts.is_starved:
            urls = list(islice(self._unsent, _QUEUED_AT_ONCE))
            if not urls:
                break
            for url in urls:
                self.send(Visit(url))

    def want_for(self, visit: Visit) -> Want:
        return self._want

    def queued(self) -> int:
        return self._total - self.result.tally.total

    async def rows_from(self, answer: Answer, visit: Visit) -> Iterable[Row]:
        row = await self.row_for(answer.chain, describe_last=True)
        await self.fill(row, answer.exchange)
        row.depth, row.referrer, row.internal = 0, None, None
        row._exchanges = tuple(answer.chain.exchanges)
        self._list.describe(row)
        self.note(row)
        return [row]
