"""Cookies as RFC 6265 has them. The standard library's jar follows older rules."""
import calendar
import math
import re
import time
from dataclasses import dataclass
from typing import Iterable, Iterator

from ...items import Exchange
from ..hostnames import is_localhost
from ..suffixes import is_public_suffix, registrable_domain
from ..urls import Origin, origin_of, target_of
from .verdict import server_time

LONGEST_HEADER = 8000  # servers refuse more, and a visitor's few pages would never gather it
_LONGEST_COOKIE, _MOST_PER_SITE = 4096, 180
_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f]")
_DATE_TOKEN = re.compile("[0-9:A-Za-z]+")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()


@dataclass(slots=True)
class Cookie:
    name: str
    value: str
    domain: str
    path: str = "/"
    for_subdomains: bool = False
    secure: bool = False
    http_only: bool = False
    expires: float = math.inf  # by this machine's clock
    is_login: bool = False  # given by the user or set by a login, and so the last to be dropped

    def __str__(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    def __bytes__(self) -> bytes:
        return str(self).encode(errors="surrogateescape")


class CookieJar:
    def __init__(self) -> None:
        # By registrable domain. The most recently set come last.
        self._sites: dict[str, dict[tuple[str, str, str], Cookie]] = {}

    def __bool__(self) -> bool:
        return bool(self._sites)

    def __iter__(self) -> Iterator[Cookie]:
        return (cookie for site in self._sites.values() for cookie in site.values())

    def add(self, cookie: Cookie) -> None:
        site = self._sites.setdefault(registrable_domain(cookie.domain), {})
        key = cookie.name, cookie.domain, cookie.path
        if earlier := site.pop(key, None):
            cookie.is_login |= earlier.is_login
        if cookie.expires > time.time():
            site[key] = cookie
        if len(site) > _MOST_PER_SITE:
            del site[min(site, key=lambda each: _worth(site[each]))]

    def take(self, url: str, lines: Iterable[str], server_now: float) -> None:
        """Stores an answer's Set-Cookie headers."""
        for line in lines:
            if cookie := _parse(line, url, server_now):
                self.add(cookie)

    def take_from(self, exchange: Exchange) -> None:
        """Bytes that are not UTF-8 go back as they came."""
        lines = exchange.headers.get("set-cookie", ())
        texts = (line.encode("latin-1").decode(errors="surrogateescape") for line in lines)
        self.take(exchange.url, texts, server_time(exchange))

    def cookies_for(self, url: str, room: int = LONGEST_HEADER) -> list[Cookie]:
        """The longer paths first. If they do not all fit, those worth least are left out."""
        origin = origin_of(url)
        if origin is None or not (site := self._sites.get(registrable_domain(origin.host))):
            return []
        path, now = target_of(url).partition("?")[0], time.time()
        found = [
            cookie
            for cookie in site.values()
            if cookie.expires > now
            and (
                cookie.domain == origin.host
                or cookie.for_subdomains
                and _is_under(origin, cookie.domain)
            )
            and (path + "/").startswith(cookie.path.removesuffix("/") + "/")
            and (not cookie.secure or _is_secure(origin))
        ]
        size = sum(len(bytes(cookie)) + 2 for cookie in found)
        for cookie in sorted(found, key=_worth) if size >= room else ():
            if size >= room:
                found.remove(cookie)
                size -= len(bytes(cookie)) + 2
        return sorted(found, key=lambda cookie: -len(cookie.path))


def _worth(cookie: Cookie) -> tuple[bool, bool]:
    """Among equals the oldest goes first. A session's cookie is mostly hidden from scripts."""
    return cookie.is_login, cookie.http_only


def _parse(line: str, url: str, server_now: float) -> Cookie | None:
    origin = origin_of(url)
    pair, *rest = line.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if origin is None or not name + value or len(pair) > _LONGEST_COOKIE or _CONTROLS.search(line):
        return None
    parts = (each.partition("=") for each in rest)
    attributes = {key.strip().lower(): text.strip() for key, _, text in parts}
    cookie = Cookie(name, value, origin.host) if equals else Cookie("", name, origin.host)
    cookie.secure, cookie.http_only = "secure" in attributes, "httponly" in attributes
    cookie.path = attributes.get("path", "")
    if not cookie.path.startswith("/"):
        cookie.path = target_of(url).partition("?")[0].rpartition("/")[0] or "/"
    if re.fullmatch("-?[0-9]+", attributes.get("max-age", "")):
        cookie.expires = time.time() + float(attributes["max-age"])
    elif (expires := _date(attributes.get("expires", ""))) is not None:
        cookie.expires = time.time() + expires - server_now
    if domain := attributes.get("domain", "").removeprefix(".").lower():
        may_be_shared = not origin.host[-1].isdigit() and not is_public_suffix(domain)
        if domain != origin.host and not (may_be_shared and _is_under(origin, domain)):
            return None
        cookie.domain, cookie.for_subdomains = domain, may_be_shared
    return None if cookie.secure and not _is_secure(origin) else cookie


def _date(text: str) -> float | None:
    """The RFC's own reading, which takes the parts in any order."""
    clock = day = month = year = None
    for token in _DATE_TOKEN.findall(text):
        number = re.match("[0-9]{1,4}(?![0-9])", token)
        if clock is None and (found := re.match(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)", token)):
            clock = tuple(map(int, found.groups()))
        elif day is None and number and len(number[0]) < 3:
            day = int(number[0])
        elif month is None and token[:3].lower() in _MONTHS:
            month = _MONTHS.index(token[:3].lower()) + 1
        elif year is None and number and len(number[0]) > 1:
            year = int(number[0])
    if clock is None or month is None or year is None or not day or day > 31:
        return None
    year += 2000 if year < 70 else 1900 if year < 100 else 0
    return calendar.timegm((year, month, day, *clock))


def _is_under(origin: Origin, domain: str) -> bool:
    return origin.host.endswith("." + domain)


def _is_secure(origin: Origin) -> bool:
    """Browsers count loopback as secure."""
    host = origin.host
    is_loopback = host == "[::1]" or (host.startswith("127.") and host[-1].isdigit())
    return origin.scheme == "https" or is_loopback or is_localhost(host)
