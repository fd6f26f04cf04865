"""Fetches one URL through the crawl's own middlewares, and tells what happened."""
import re
from typing import Iterable

from scrapy.settings import Settings

from ..crawl.fetching import FetchingCrawl
from ..errors import UserError
from ..items import Exchange, Row
from ..page.extraction import Document
from ..page.normal_form import normalise_fields
from ..transports.messages import Answer, Want
from ..visits import Visit
from ..web.encodings.charset import decode_page
from ..web.encodings.declarations import encoding_in_content_type, encoding_in_markup
from ..web.http.media import header_text
from ..web.text import for_terminal
from .base import RowSpider

_NO_LABEL = "none that browsers know"
_WHY = {
    "bom": "the page begins with its byte order mark",
    "header": "the Content-Type header says so, and the bytes agree",
    "meta": "the page's meta tag says so, and the bytes agree",
    "given": "the encoding argument says so",
    "detected": "detected from the bytes",
}


class Inspection(FetchingCrawl):
    spider = "inspect"
    row: Row | None = None
    _answer: Answer

    async def work(self) -> None:
        self.send(Visit(self.arguments.url[0]))

    def want_for(self, visit: Visit) -> Want:
        return Want.STATUS if self.arguments.method == "head" else Want.PAGE

    async def rows_from(self, answer: Answer, visit: Visit) -> Iterable[Row]:
        self._answer, row = answer, await self.row_for(answer.chain, describe_last=True)
        await self.fill(row, answer.exchange)
        normalise_fields(vars(row))
        self.row = row
        return ()

    def account(self) -> str:
        assert self.row is not None
        row = self.row
        lines = [line for each in self._answer.chain.exchanges for line in _lines_of(each)]
        lines.append(
            f"Outcome:     {row.outcome}" + (f" ({row.reason}). {row.detail}" if row.reason else "")
        )
        if row.is_page:
            document = Document.of(self._answer.exchange)
            header = encoding_in_content_type(document.content_type)
            meta = encoding_in_markup(document.body)
            lines += [
                f"Encoding:    {row.encoding}: {_WHY[row.encoding_source or 'detected']}",
                f"Declared:    header {header or _NO_LABEL}, meta tag {meta or _NO_LABEL}",
                f"Title:       {'(none)' if row.title is None else row.title}",
                f"Description: {'(none)' if row.description is None else row.description}",
            ]
        return "".join(for_terminal(line) + "\n" for line in lines)

    def source(self, on_terminal: bool) -> str:
        assert self.row is not None
        if self._answer.exchange.body is None:
            raise UserError(
                f"There is no page to print. {self.row.detail or 'The answer is not HTML.'}"
            )
        document = Document.of(self._answer.exchange)
        text = decode_page(
            document.body, document.content_type, self.arguments.encoding, url=document.url
        )[0]
        if on_terminal:
            return re.sub(r"[^\t\n]+", lambda run: for_terminal(run[0].replace("\r", "")), text)
        return text


class Inspector(RowSpider):
    """It has no name until it is made, so that `scrapy list` passes it over."""

    crawl_class = Inspection
    custom_settings = {
        "CRAWL_FOLDER": False,
        "SUMMARY": False,
        # What the server said the first time is the point, so nothing is asked twice.
        "RETRY_ENABLED": False,
    }

    def __init__(self) -> None:
        super().__init__("inspect")

    @classmethod
    def update_settings(cls, settings: Settings) -> None:
        super().update_settings(settings)
        fallback = "spiders_project.middlewares.head_fallback.HeadFallbackMiddleware"
        settings["DOWNLOADER_MIDDLEWARES_BASE"].pop(fallback)


def _lines_of(exchange: Exchange) -> list[str]:
    head = [header_text(line.decode("latin-1")) for line in exchange.head.splitlines() if line]
    request = (
        f"{exchange.method} {exchange.url}" if exchange.method else f"Not requested: {exchange.url}"
    )
    return [request, *(f"  {line}" for line in head), ""]
