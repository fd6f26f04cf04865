"""What the spiders that need no network share."""
import asyncio
from collections import deque
from typing import Iterator

from ..errors import UserError
from ..items import Exchange, Row
from .base import RowSpider

_MOST_ROWS_UNDER_WAY = 64
_MOST_BYTES_UNDER_WAY = 16 * 1024**2


class StoredSpider(RowSpider):
    def stored_rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        """Each row before its page is read, and the exchange that holds the page."""
        raise NotImplementedError

    async def work(self) -> None:
        """Parses several pages at once, and still emits the rows in their stored order."""
        done = {row.url for row in self.earlier_rows()}
        under_way: deque[tuple[asyncio.Future[Row], int]] = deque()
        size, damage = 0, None
        try:
            for row, exchange in self.stored_rows():
                if row.url in done:
                    continue
                weight = len(exchange.body or b"") if exchange else 0
                under_way.append((asyncio.ensure_future(self._complete(row, exchange)), weight))
                size += weight
                while len(under_way) > _MOST_ROWS_UNDER_WAY or size > _MOST_BYTES_UNDER_WAY:
                    oldest, weight = under_way.popleft()
                    size -= weight
                    self.emit(await oldest)
        except UserError as error:
            damage = error  # the rows before it are good
        for oldest, _ in under_way:
            self.emit(await oldest)
        if damage:
            raise damage

    async def _complete(self, row: Row, exchange: Exchange | None) -> Row:
        if exchange:
            await self.add_page_fields(row, exchange)
        return row
