"""Requests that worked, and so can show whether their host is well."""
from collections import deque
from secrets import token_hex
from typing import NamedTuple

from ...items import Exchange
from ...transports.messages import Download, Fetch, Want

_LESS_TELLING = (Want.STATUS, Want.STYLESHEET, Want.SITEMAP)


class _Control(NamedTuple):
    url: str
    method: str
    want: Want


class Controls:
    def __init__(self, download: Download) -> None:
        self._download = download
        self._latest: deque[_Control] = deque(maxlen=3)

    def __bool__(self) -> bool:
        return bool(self._latest)

    def add(self, url: str, method: str, want: Want) -> None:
        """A page says more than an asset, which a front server may have without the site."""
        latest = self._latest
        if want not in _LESS_TELLING or not latest or latest[-1].want in _LESS_TELLING:
            latest.append(_Control(url, method, want))

    def rotate(self) -> None:
        """They take turns, since one may have died."""
        self._latest.rotate()

    async def ask(self, is_outside: bool, past_caches: bool) -> Exchange:
        """A cache can answer for a site that is down, but not to a query that it has never seen."""
        url = self._latest[-1].url
        if past_caches:
            address = url.partition("#")[0]
            unseen = f"{address}{'&' if '?' in address else '?'}sitecensus={token_hex(4)}"
            exchange = await self._send(unseen, is_outside, obeys_robots=True)
            if exchange.method:  # else robots.txt forbids it
                return exchange
        return await self._send(url, is_outside, obeys_robots=False)

    async def _send(self, url: str, is_outside: bool, obeys_robots: bool) -> Exchange:
        _, method, want = self._latest[-1]
        meta = {"dont_redirect": True, "dont_retry": True, "dont_obey_robotstxt": not obeys_robots}
        probe = Fetch(url, method=method, want=want, outside=is_outside, is_test=True, meta=meta)
        return (await self._download(probe)).exchange
