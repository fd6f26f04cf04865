"""From a chain of exchanges to a row's verdict."""
import re
import time
from datetime import timezone
from email.utils import parsedate_to_datetime
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple, Sequence
from urllib.parse import quote

from ...items import Exchange, Fault, FragmentLink, Row, timestamp
from ..fragments import names_a_place
from ..urls import origin_of, resolve
from .media import content_length, header_text, is_redirect, leads_nowhere, media_type

BLOCKING_STATUSES = frozenset({401, 403, 407, 429, 451, 999})
SKIPPED_REASONS = frozenset(
    "robots private-address trap too-large too-nested unreadable unsafe ignored"
    " unreachable host-down".split()
)
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}
_UNREADABLE_WAIT = 5.0
_INDEXING_HEADERS = ("x-robots-tag", "link", "refresh")
_IS_ABOUT_INDEXING = re.compile("^[xr]|canonical|hreflang", re.I)
_ASCII = bytes(range(128))


class Chain(NamedTuple):
    """A URL's exchanges in order. An unrequested last one is a hop that was declined."""

    exchanges: Sequence[Exchange]
    fault: Fault | None = None  # of the chain as a whole, such as a loop


def next_hop(exchanges: Sequence[Exchange], most_redirects: int) -> str | Fault | None:
    """Where a chain goes next, why it cannot go on, or None if it has ended."""
    last = exchanges[-1]
    if not is_redirect(last) or last.fault:
        return None
    written = last.headers["location"][-1]
    # Browsers escape a Location's bytes as they stand, whatever their encoding.
    target = resolve(quote(written, _ASCII, "latin-1"), last.url)
    if target is None or origin_of(target) is None:
        return Fault("bad-redirect", f"It redirects to {header_text(written)}, no valid web URL.")
    # A login may pass through one URL several times, setting cookies as it goes.
    visits = [index for index, exchange in enumerate(exchanges) if exchange.url == target]
    at_limit = len(exchanges) > most_redirects
    if len(visits) > 1 and (at_limit or not _sets_new_cookie(exchanges, since=visits[-1])):
        return Fault("redirect-loop", f"The redirects return to {target} again and again.")
    if at_limit:
        return Fault("too-many-redirects", f"There are more than {most_redirects} redirects.")
    return target


def fault_of(chain: Chain) -> Fault | None:
    last = chain.exchanges[-1]
    status = last.status or 0
    if chain.fault or last.fault or status < 300 or is_redirect(last):
        return chain.fault or last.fault
    if leads_nowhere(last):
        is_empty = content_length(last) == 0 if last.body is None else not last.body
        no_way_on = Fault("bad-redirect", f"The {status} answer has no Location, and no page.")
        return no_way_on if is_empty else None
    return Fault("http-status", f"The server answered {status}{_PHRASES.get(status, '')}.")


def row_of(chain: Chain, describe_last: bool = False) -> Row:
    """The row before any page is read. It describes the URL's own answer unless asked not to."""
    first, last = chain.exchanges[0], chain.exchanges[-1]
    own = last if describe_last or last.url == first.url else first
    server = own.header("server")
    row = Row(
        first.url,
        status=first.status,
        method=first.method,
        final_url=last.url,
        final_status=last.status,
        content_type=media_type(own),
        size=content_length(own) if own.body is None or own.partial else len(own.body),
        server=server and header_text(server),
        last_modified=iso_date(own.header("last-modified")),
        elapsed_ms=own.elapsed_ms,
        fetched_at=first.fetched_at,
        certificate_expires=own.certificate_expires,
    )
    if own.status:
        row.etag, row.last_modified_header = own.header("etag"), own.header("last-modified")
        row.indexing_headers = indexing_headers(own)
        row.content_encoding = (own.header("content-encoding") or "identity").lower()
    if is_redirect(first):
        hops = filter(is_redirect, chain.exchanges)
        row.redirects = [{"url": each.url, "status": each.status} for each in hops]
        # A fragment in a Location takes the place of any that the link had.
        locations = [each.header("location") or "" for each in chain.exchanges[:-1]]
        if fragments := [header_text(each).partition("#")[2] for each in locations if "#" in each]:
            own_link: FragmentLink = {"url": f"{last.url}#{fragments[-1]}", "text": ""}
            row.fragment_links = [own_link] if names_a_place(fragments[-1]) else []
    if fault := fault_of(chain):
        set_fault(row, fault)
    elif last.url != first.url or last.status is None and row.redirects:
        row.outcome = "redirect"
    return row


def indexing_headers(exchange: Exchange) -> str | None:
    """Those that fill a page's fields, and can change while its ETag does not."""
    names = exchange.headers.keys() & _INDEXING_HEADERS
    lines = (f"{name}: {value}" for name in sorted(names) for value in exchange.headers[name])
    return "\n".join(filter(_IS_ABOUT_INDEXING.search, lines)) or None if names else None


def set_fault(row: Row, fault: Fault) -> None:
    row.reason, row.detail = fault
    if fault.reason in SKIPPED_REASONS:
        row.outcome = "skipped"
    elif fault.reason == "rate-limited" or (
        fault.reason == "http-status" and row.final_status in BLOCKING_STATUSES
    ):
        row.outcome = "blocked"
    else:
        row.outcome = "broken"


def redirect_target(row: Row) -> str | None:
    """The other URL at which a row's redirects ended, if that has a verdict of its own."""
    went_nowhere = row.reason in ("redirect-loop", "too-many-redirects")
    ruled_out = row.outcome == "redirect" and row.final_status is None
    return None if went_nowhere or ruled_out or row.final_url == row.url else row.final_url


@lru_cache(maxsize=256)
def epoch_seconds(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    except (ValueError, OverflowError, IndexError):
        return None


def retry_after(exchange: Exchange) -> float | None:
    """The seconds for which a 429 or 503 asks to be left alone, if it asks."""
    asked = exchange.header("retry-after") if exchange.status in (429, 503) else None
    if asked is None:
        return None
    if asked.isascii() and asked.replace(".", "", 1).isdigit():
        return float(asked)
    if until := epoch_seconds(asked):
        return max(0, until - server_time(exchange))
    return _UNREADABLE_WAIT


def server_time(exchange: Exchange) -> float:
    """Now, by the server's own clock where it shows one, as the two may differ."""
    return epoch_seconds(exchange.header("date") or "") or time.time()


def iso_date(http_date: str | None) -> str | None:
    seconds = epoch_seconds(http_date) if http_date else None
    return None if seconds is None else timestamp(int(seconds))


def _sets_new_cookie(exchanges: Sequence[Exchange], since: int) -> bool:
    cookies = [each.headers.get("set-cookie") for each in exchanges]
    return any(cookie and cookie not in cookies[:since] for cookie in cookies[since:])
