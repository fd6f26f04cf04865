"""Rows from any WARC files, in which a URL may repeat and a redirect's target stand anywhere."""
import sqlite3
from contextlib import closing, contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

from ..items import Exchange, Fault, FaultError, Row
from ..web.http.media import content_length, may_be_page
from ..web.http.verdict import Chain, next_hop, row_of
from ..web.urls import origin_of
from .warc import archived_rows, arguments_in, facts_in
from .warc_bodies import page_in
from .warc_records import Record, date_of, head_of, is_whole, records, url_of

_Place = tuple[int, int]  # which file, and the offset in it
_ELSEWHERE = Fault("unreadable", "Its content is in another WARC file.")


class _Rank(IntEnum):
    """How much a record says of its URL. The last record of the highest rank gives the row."""

    INTERIM = 0
    NOT_MODIFIED = 1
    HEAD = 2
    PART = 3
    RESOURCE = 4
    WHOLE = 5


class _Answer(NamedTuple):
    url: str
    file: int
    offset: int
    rank: _Rank
    is_bare: bool = False  # it has none of the body that it announces
    digest: str = ""
    repeats: str | None = None  # for a revisit, the digest of the body that it stands for
    id: str | None = None
    concurrent: str | None = None
    request_before: str | None = None
    is_own: bool = False


_SCHEMA = f"""
CREATE TABLE answers ({", ".join(_Answer._fields)});
CREATE TABLE requests (url, method, id, concurrent);
CREATE INDEX requests_by_id ON requests (id, url);
CREATE INDEX requests_by_concurrent ON requests (concurrent, url);
CREATE TABLE urls (url PRIMARY KEY, file, offset, method, repeats, is_own);
CREATE TABLE bodies (digest PRIMARY KEY, file, offset);
"""
# Either record of a pair may name the other. With no request, a missing body means HEAD.
_CHOOSE = f"""
CREATE VIEW asked AS SELECT *, rowid AS position, coalesce(
    (SELECT method FROM requests r WHERE r.id = a.concurrent AND r.url = a.url),
    (SELECT method FROM requests r WHERE r.concurrent = a.id AND r.url = a.url),
    (SELECT method FROM requests r WHERE r.id = a.request_before AND r.url = a.url),
    CASE WHEN is_bare THEN 'HEAD' ELSE 'GET' END
) AS method FROM answers a;
REPLACE INTO urls SELECT url, file, offset, method, repeats, is_own FROM asked
WHERE method IN ('GET', 'HEAD') AND rank > {_Rank.INTERIM:d}
ORDER BY CASE method WHEN 'HEAD' THEN min(rank, {_Rank.HEAD:d}) ELSE rank END, position;
REPLACE INTO bodies SELECT digest, file, offset FROM asked
WHERE digest != '' AND repeats IS NULL AND method != 'HEAD' ORDER BY rank, position;
"""


class WarcCollection:
    def __init__(self, paths: Sequence[Path], limit: int, most_redirects: int) -> None:
        self._paths = paths
        self._limit = limit
        self._most_redirects = most_redirects
        self._index = sqlite3.connect("")  # a temporary file, so memory stays flat
        self._index.executescript(_SCHEMA)
        for number, path in enumerate(paths):
            self._list_records(number, path)
        self._index.executescript(_CHOOSE)

    def rows(self) -> Iterator[tuple[Row, Exchange | None]]:
        """A row for each URL's last answer, and the exchange that holds its page."""
        query = "SELECT url, file, offset, is_own FROM urls ORDER BY file, offset"
        for url, file, offset, is_own in self._index.execute(query):
            if is_own:
                with closing(archived_rows(self._paths[file], offset)) as found:
                    yield next(found)
                continue
            exchanges = [self._exchange(url, with_body=True)]
            while isinstance(hop := next_hop(exchanges, self._most_redirects), str):
                exchanges.append(self._exchange(hop, with_body=False))
            own = exchanges[0]
            yield row_of(Chain(exchanges, hop)), None if own.body is None else own

    def _list_records(self, number: int, path: Path) -> None:
        is_own, rendering_at = False, None
        request_before = None  # its id, for tools that pair records by their order alone
        for record, iterator in records(path):
            header, kind = record.rec_headers.get_header, record.rec_type
            name, concurrent = header("WARC-Record-ID"), header("WARC-Concurrent-To")
            if kind == "warcinfo":
                is_own = arguments_in(record) is not None
            elif is_own:
                if (facts := facts_in(record)) and is_whole(record):
                    offset = rendering_at or iterator.get_record_offset()
                    self._add(_Answer(facts["url"], number, offset, _Rank.WHOLE, is_own=True))
                rendering_at = iterator.get_record_offset() if kind == "conversion" else None
            elif kind == "request":
                method = record.raw_stream.readline(16).partition(b" ")[0].decode("latin-1")
                values = url_of(record), method.strip().upper() or "GET", name, concurrent
                self._index.execute("INSERT INTO requests VALUES (?,?,?,?)", values)
            elif kind in ("response", "revisit", "resource") and origin_of(url := url_of(record)):
                rank, is_bare = _rank_of(record)
                digest = header("WARC-Payload-Digest") or ""
                repeats = digest if kind == "revisit" else None
                place, names = (number, iterator.get_record_offset()), (name, concurrent)
                self._add(
                    _Answer(url, *place, rank, is_bare, digest, repeats, *names, request_before)
                )
            request_before = name if kind == "request" and not concurrent else None

    def _add(self, answer: _Answer) -> None:
        self._index.execute(f"INSERT INTO answers VALUES ({','.join('?' * len(answer))})", answer)

    def _exchange(self, url: str, with_body: bool) -> Exchange:
        query = "SELECT file, offset, method, repeats FROM urls WHERE url = ? AND NOT is_own"
        found = self._index.execute(query, (url,)).fetchone()
        if not found:
            return Exchange(url)
        file, offset, method, repeats = found
        exchange = self._read((file, offset), with_body and method == "GET" and repeats is None)
        exchange.method = method
        has_head = exchange.status not in (None, 304)
        if repeats is None or (has_head and (method == "HEAD" or not may_be_page(exchange))):
            if exchange.status == 304:
                exchange.fault = _ELSEWHERE
            return exchange
        query = "SELECT file, offset FROM bodies WHERE digest = ?"
        if place := self._index.execute(query, (repeats,)).fetchone():
            original = self._read(place, with_body)
            exchange.body, exchange.fault = original.body, original.fault
            if not has_head:
                exchange.status, exchange.headers = original.status, original.headers
        else:
            exchange.fault = _ELSEWHERE
        return exchange

    @contextmanager
    def _record_at(self, place: _Place) -> Iterator[Record]:
        with closing(records(self._paths[place[0]], place[1])) as found:
            yield next(found)[0]

    def _read(self, place: _Place, with_body: bool) -> Exchange:
        with self._record_at(place) as record:
            exchange = _resource_in(record) if record.rec_type == "resource" else head_of(record)
            if exchange.status is None:
                exchange.fault = Fault("protocol", "The archived answer is not HTTP.")
            elif with_body and may_be_page(exchange):
                try:
                    exchange.body = page_in(record, exchange, self._limit)
                except FaultError as error:
                    exchange.fault = error.fault
        return exchange


def _rank_of(record: Record) -> tuple[_Rank, bool]:
    """Its rank if it answers a GET, and whether it is bare."""
    if record.rec_type == "resource":
        return _Rank.RESOURCE, False
    exchange = head_of(record)
    if 100 <= (exchange.status or 0) < 200:
        return _Rank.INTERIM, False
    if exchange.status == 304:
        return _Rank.NOT_MODIFIED, False
    if record.rec_type == "revisit":
        return _Rank.WHOLE, False
    is_cut = record.rec_headers.get_header("WARC-Truncated")
    announces = content_length(exchange) or exchange.header("transfer-encoding")
    is_bare = bool(announces) and not record.raw_stream.limit and not is_cut
    is_part = exchange.status == 206 or is_cut or not is_whole(record)
    return _Rank.PART if is_part else _Rank.WHOLE, is_bare


def _resource_in(record: Record) -> Exchange:
    """A `resource` record is content that was fetched with success, and kept without its head."""
    headers = {"content-type": [record.content_type or ""], "content-length": [str(record.length)]}
    return Exchange(url_of(record), "GET", 200, headers=headers, fetched_at=date_of(record))
