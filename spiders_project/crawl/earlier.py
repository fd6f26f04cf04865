"""The crawl that `since` names: which of its rows still hold, and on what evidence."""
import os
import time
from pathlib import Path
from typing import NamedTuple

import orjson

from ..arguments import Arguments
from ..errors import UserError
from ..items import Exchange, timestamp
from ..storage.folder import ROWS, Record, read_record
from ..storage.rows import split_row
from ..transports.messages import Fetch, Want
from ..visits import Kind
from ..web.http.verdict import indexing_headers, iso_date


class Known(NamedTuple):
    """Where a row is, and what is needed of it without reading it."""

    offset: int
    size: int
    etag: str | None
    last_modified_header: str | None
    indexing_headers: str | None
    is_read: bool  # as a page or a stylesheet, in the way that this crawl would read it
    is_recent: bool


class EarlierCrawl:
    def __init__(self, arguments: Arguments, ours: Record) -> None:
        folder = Path(arguments.since or "")
        record = read_record(folder)
        if record is None or not (folder / ROWS).is_file():
            raise UserError(f"The argument since names {folder}, which is no crawl folder.")
        if arguments.out and os.path.realpath(arguments.out) == os.path.realpath(folder):
            raise UserError("The arguments since and out must name different folders.")
        self._reads_alike = (
            ours["reading"] is not None
            and record.get("reading") == ours["reading"]
            and record["needs_auth"] == ours["needs_auth"]
            and not arguments.archive
        )
        self._oldest = (
            timestamp(int(time.time() - arguments.max_age)) if arguments.max_age else None
        )
        self._is_list = bool(arguments.file)  # whose URLs are all on other sites
        self._known: dict[str, Known] = {}
        self._file = (folder / ROWS).open("rb")
        offset = 0
        for line in self._file:
            self._index(line, offset)
            offset += len(line)

    def recent_check(self, request: Fetch) -> bytes | None:
        """The row of an outside link that was found to work within `max_age`."""
        known = self._known.get(request.url)
        if known is None or not known.is_recent or request.kind is Kind.ANCHORS:
            return None
        is_enough = request.want is Want.STATUS or known.is_read
        return self._line(known) if is_enough and (request.outside or self._is_list) else None

    def to_revalidate(self, request: Fetch) -> Known | None:
        known = self._known.get(request.url)
        is_wanted = request.want is not Want.STATUS and request.kind is not Kind.ANCHORS
        return known if known and known.is_read and is_wanted else None

    def carry_over(self, request: Fetch, exchange: Exchange) -> bool:
        """Makes a 304 stand for the earlier answer, unless its headers say otherwise."""
        known = self.to_revalidate(request)
        if known is None or known.indexing_headers != indexing_headers(exchange):
            return False
        exchange.status, exchange.carried = 200, self._line(known)
        return True

    def close(self) -> None:
        self._file.close()

    def _line(self, known: Known) -> bytes:
        return os.pread(self._file.fileno(), known.size, known.offset)

    def _index(self, line: bytes, offset: int) -> None:
        try:
            row = orjson.loads(split_row(line)[0])
            url, status, fetched_at = row["url"], row["final_status"] or 0, row["fetched_at"] or ""
        except (ValueError, KeyError, TypeError):
            return  # such as a torn last line: that URL is downloaded
        if row["reason"] or not 200 <= status < 300:
            return
        etag, modified = row.get("etag"), row.get("last_modified_header")
        if (iso_date(modified) or "") >= fetched_at and not etag:
            modified = None  # it may have changed again within that second
        is_read = self._reads_alike and not row["redirects"] and row["status"] == 200
        is_read &= (
            row["method"] == "GET"
            and not row.get("rendered")
            and "failure" not in (row.get("scripts") or ())
        )
        is_read &= bool(
            row["declared_encoding"] or row["content_hash"] or row["content_type"] == "text/css"
        )
        is_recent = self._oldest is not None and fetched_at >= self._oldest
        if is_recent or (is_read and (etag or modified)):
            self._known[url] = Known(
                offset, len(line), etag, modified, row.get("indexing_headers"), is_read, is_recent
            )
