"""`scrapy crawl urls`: one row for each URL found in a text."""
import os
from itertools import islice
from typing import Iterator

from ..crawl.visit import Visit
from ..errors import UserError
from ..inputs.url_list import UrlList
from ..transports.messages import Answer, Want
from ..web.http.verdict import row_of
from .fetching import FetchingSpider

# Enough that a list sorted by host still keeps many hosts busy.
_MOST_QUEUED = 50_000
_QUEUED_AT_ONCE = 1000


class UrlsSpider(FetchingSpider):
    name = "urls"

    def configure(self) -> None:
        super().configure()
        arguments = self.arguments
        if not arguments.file:
            raise UserError(
                "The argument file is missing: name a text file, or - for standard input."
            )
        if arguments.columns and arguments.read == "status":
            raise UserError(
                "The argument read=status downloads no page, so it cannot fill a column."
            )
        wants = {"status": Want.STATUS, "title": Want.TITLE, "all": Want.PAGE}
        self._want = Want.PAGE if arguments.columns else wants[arguments.read]
        self._list = UrlList()
        self._unsent: Iterator[str] = iter(())
        from_stdin = arguments.file == "-"
        if not from_stdin and os.path.isdir(arguments.file):
            raise UserError("The argument file names a directory. The folder spider reads those.")
        with open(0 if from_stdin else arguments.file, "rb", closefd=not from_stdin) as file:
            self._list.read(
                file, arguments.file, arguments.encoding, lambda url: not arguments.excludes(url)
            )
        self._total = len(self._list)
        if not self._total:
            place = "standard input" if from_stdin else arguments.file
            raise UserError(
                f"No URL was found in {place}{' that exclude allows' if arguments.exclude else ''}."
            )

    async def work(self) -> None:
        for row in self.earlier_rows():
            self._list.discard(row.url)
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
        return self._total - self.tally.total

    async def parse(self, response: Answer) -> None:
        row = row_of(response.chain, describe_last=True)
        row.depth = 0
        if response.exchange.body is not None and not row.reason:
            await self.add_page_fields(row, response.exchange)
        row._exchanges = tuple(response.chain.exchanges)
        self.emit(row)
