"""Rows from any WARC files, in which a URL may repeat and a redirect's target stand anywhere."""
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from ..items import Exchange, Fault, FaultError, Row
from ..web.http.media import may_be_page
from ..web.http.verdict import Chain, next_hop, row_of
from ..web.urls import origin_of
from .warc import arguments_in, facts_in, row_in
from .warc_records import Record, body_of, head_of, is_whole, records, url_of

_Place = tuple[int, int]  # which file, and the offset in it


class WarcCollection:
    def __init__(self, paths: Sequence[Path], limit: int, most_redirects: int) -> None:
        self._paths = paths
        self._limit = limit
        self._most_redirects = most_redirects
        self._index = sqlite3.connect("")  # a temporary file, so memory stays flat
        self._index.executescript(
            "CREATE TABLE urls (url PRIMARY KEY, file, offset, repeats, is_own);"
            "CREATE TABLE bodies (digest PRIMARY KEY, file, offset);"
        )
        for number, path in enumerate(paths):
            self._list_records(number, path)

    def rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        """A row for each URL's last response, and the exchange that holds its page."""
        query = "SELECT url, file, offset, is_own FROM urls ORDER BY file, offset"
        for url, file, offset, is_own in self._index.execute(query):
            if is_own:
                with self._record_at((file, offset)) as record:
                    yield row_in(record)
                continue
            exchanges = [self._exchange(url, with_body=True)]
            while isinstance(hop := next_hop(exchanges, self._most_redirects), str):
                exchanges.append(self._exchange(hop, with_body=False))
            own = exchanges[0]
            yield row_of(Chain(exchanges, hop)), None if own.body is None else own

    def _list_records(self, number: int, path: Path) -> None:
        is_own = False
        for record, iterator in records(path):
            if record.rec_type == "warcinfo":
                is_own = arguments_in(record) is not None
            elif is_own:
                if (facts := facts_in(record)) and is_whole(record):
                    values = facts["url"], number, iterator.get_record_offset()
                    self._index.execute("REPLACE INTO urls VALUES (?,?,?,NULL,1)", values)
            elif record.rec_type in ("response", "revisit") and origin_of(url_of(record)):
                # "Not modified" leaves the earlier answer standing.
                verb = "INSERT OR IGNORE" if head_of(record).status == 304 else "REPLACE"
                place = number, iterator.get_record_offset()
                digest = record.rec_headers.get_header("WARC-Payload-Digest") or ""
                repeats = digest if record.rec_type == "revisit" else None
                self._index.execute(
                    f"{verb} INTO urls VALUES (?,?,?,?,0)", (url_of(record), *place, repeats)
                )
                if digest and not repeats:
                    self._index.execute("REPLACE INTO bodies VALUES (?,?,?)", (digest, *place))

    def _exchange(self, url: str, with_body: bool) -> Exchange:
        query = "SELECT file, offset, repeats FROM urls WHERE url = ? AND NOT is_own"
        found = self._index.execute(query, (url,)).fetchone()
        if not found:
            return Exchange(url)
        file, offset, repeats = found
        exchange = self._read((file, offset), with_body and repeats is None)
        has_head = exchange.status not in (None, 304)
        if repeats is None or (has_head and not may_be_page(exchange)):
            return exchange
        query = "SELECT file, offset FROM bodies WHERE digest = ?"
        if place := self._index.execute(query, (repeats,)).fetchone():
            original = self._read(place, with_body)
            exchange.body, exchange.fault = original.body, original.fault
            if not has_head:
                exchange.status, exchange.headers = original.status, original.headers
        else:
            exchange.fault = Fault("unreadable", "Its content is in another WARC file.")
        return exchange

    @contextmanager
    def _record_at(self, place: _Place) -> Iterator[Record]:
        with closing(records(self._paths[place[0]], place[1])) as found:
            yield next(found)[0]

    def _read(self, place: _Place, with_body: bool) -> Exchange:
        with self._record_at(place) as record:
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
