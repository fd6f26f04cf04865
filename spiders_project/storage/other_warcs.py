"""Rows from other tools' WARC files, where a redirect's target may stand anywhere."""
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Iterator, Sequence

from ..extract.media import may_be_page
from ..extract.urls import origin_of
from ..extract.verdict import Chain, next_hop, row_of
from ..items import Exchange, Fault, FaultError, Row
from .warc_records import body_of, head_of, records, url_of

_Place = tuple[int, int]  # which file, and the offset in it


class OtherWarcs:
    def __init__(self, paths: Sequence[Path], limit: int, most_redirects: int) -> None:
        self._paths = paths
        self._limit = limit
        self._most_redirects = most_redirects
        self._index = sqlite3.connect("")  # a temporary file, so memory stays flat
        self._index.executescript(
            "CREATE TABLE urls (url PRIMARY KEY, file, offset, repeats);"
            "CREATE TABLE bodies (digest PRIMARY KEY, file, offset);"
        )
        for number, path in enumerate(paths):
            self._list_records(number, path)

    def __len__(self) -> int:
        return int(self._index.execute("SELECT count(*) FROM urls").fetchone()[0])

    def rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        """A row for each URL's last response, and the exchange that holds its page."""
        for (url,) in self._index.execute("SELECT url FROM urls ORDER BY file, offset"):
            exchanges = [self._exchange(url, with_body=True)]
            while isinstance(hop := next_hop(exchanges, self._most_redirects), str):
                exchanges.append(self._exchange(hop, with_body=False))
            own = exchanges[0]
            yield row_of(Chain(exchanges, hop)), None if own.body is None else own

    def _list_records(self, number: int, path: Path) -> None:
        for record, iterator in records(path):
            if record.rec_type not in ("response", "revisit") or not origin_of(url_of(record)):
                continue
            place = number, iterator.get_record_offset()
            digest = record.rec_headers.get_header("WARC-Payload-Digest") or ""
            repeats = digest if record.rec_type == "revisit" else None
            self._index.execute(
                "REPLACE INTO urls VALUES (?,?,?,?)", (url_of(record), *place, repeats)
            )
            if digest and not repeats:
                self._index.execute("REPLACE INTO bodies VALUES (?,?,?)", (digest, *place))

    def _exchange(self, url: str, with_body: bool) -> Exchange:
        query = "SELECT file, offset, repeats FROM urls WHERE url = ?"
        found = self._index.execute(query, (url,)).fetchone()
        if not found:
            return Exchange(url)
        file, offset, repeats = found
        query = "SELECT file, offset FROM bodies WHERE digest = ?"
        original = repeats and self._index.execute(query, (repeats,)).fetchone()
        exchange = self._read(
            original or (file, offset), with_body and (original or repeats is None)
        )
        exchange.url = url
        if repeats is not None and not original and (may_be_page(exchange) or not exchange.status):
            exchange.fault = Fault("unreadable", "Its content is in another WARC file.")
        return exchange

    def _read(self, place: _Place, with_body: bool) -> Exchange:
        with closing(records(self._paths[place[0]], place[1])) as found:
            record, _ = next(found)
            exchange = head_of(record)
            if exchange.status is None:
                exchange.fault = Fault("protocol", "The archived answer is not HTTP.")
            elif with_body and may_be_page(exchange):
                try:
                    if record.rec_headers.get_header("WARC-Truncated"):
                        raise FaultError("truncated", "Only part of the body was archived.")
                    exchange.body = body_of(record, exchange, self._limit)
                except FaultError as error:
                    exchange.fault = error.fault
        return exchange
