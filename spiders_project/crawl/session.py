"""A crawl's credentials and cookies, and whether its login still holds."""
import asyncio
import re
import time
from collections import deque

from ..arguments import Arguments
from ..errors import UserError
from ..items import Exchange, Row
from ..transports.messages import Answer, Download, Fetch, Want
from ..visits import START
from ..web.actions import has_password_field, is_unsafe_text, is_unsafe_url, looks_like_login
from ..web.http.cookies import CookieJar
from ..web.http.media import is_redirect
from ..web.urls import origin_of, site_of, target_of

_NEVER_SECRET = ("accept", "accept-language", "user-agent", "from", "referer", "cache-control")
_SENT_ANYWHERE = _NEVER_SECRET[:4]
_AFTER_NAME = re.compile("[/?0-9]")
_MOST_SHAPES = 1000
_AS_IT_WAS = {"dont_redirect": True, "dont_obey_robotstxt": True}


class Session:
    def __init__(self, arguments: Arguments, headers: dict[str, str], download: Download) -> None:
        named = arguments.url or ([arguments.sitemap] if arguments.sitemap else [])
        self.origins = set(filter(None, map(origin_of, named)))  # which get the credentials
        self.headers = headers
        self.public_headers = {k: headers[k] for k in headers if k.lower() in _SENT_ANYWHERE}
        self.basic_auth = None if arguments.login else arguments.auth
        self.jar = CookieJar()
        if arguments.login and not arguments.auth:
            raise UserError("The argument login needs auth, or SITECENSUS_AUTH: user:password.")
        if arguments.cookies:
            from ..inputs.cookie_file import read_cookie_file

            for cookie in read_cookie_file(arguments.cookies):
                self.jar.add(cookie)
            if arguments.url and not any(map(self.jar.cookies_for, arguments.url)):
                raise UserError(f"{arguments.cookies} has no cookie for {arguments.url[0]}.")
        has_secret_header = any(name.lower() not in _NEVER_SECRET for name in headers)
        self.is_logged_in = bool(arguments.auth or arguments.cookies or has_secret_header)
        self._is_basic_only = not (arguments.login or arguments.cookies or has_secret_header)
        self._arguments, self._download = arguments, download
        self._unsafe: set[str] = set()  # by their links' text
        # Pages that were open to this crawl: the first, and the latest.
        self._first_open: str | None = None
        self._open: deque[str] = deque(maxlen=3)
        self._open_by_shape: dict[str, str] = {}  # since only part of a site may be for members
        self._lock = asyncio.Lock()
        self._confirmed_at: dict[str, float] = {}  # by shape
        self._renewed_at = 0.0
        self._may_renew = bool(arguments.login)

    async def log_in(self) -> None:
        login, auth = self._arguments.login, self._arguments.auth
        if login and auth:
            from .login_form import log_in

            await log_in(login, auth, self.origins, self._download)
            for cookie in self.jar:
                cookie.is_login = True

    def note(self, row: Row) -> None:
        """Called for each row before its links are followed, an earlier run's too."""
        if self.is_logged_in and row.is_page:
            self._unsafe.update(
                link["url"] for link in row.links or () if is_unsafe_text(link["text"])
            )

    def remember(self, url: str) -> None:
        self._first_open = self._first_open or url
        self._open.append(url)
        if len(self._open_by_shape) < _MOST_SHAPES:
            self._open_by_shape[_shape_of(url)] = url

    @property
    def has_got_in(self) -> bool:
        """Whether any page was free of a password form."""
        return self._first_open is not None

    def is_unsafe(self, url: str) -> bool:
        if not self.is_logged_in or not (url in self._unsafe or is_unsafe_url(url)):
            return False
        origin = origin_of(url)
        at_home = origin is not None and site_of(origin) in map(site_of, self.origins)
        return at_home or bool(self.jar.cookies_for(url))

    def is_in_doubt(self, answer: Answer) -> bool:
        """Whether this is what a visitor who is not logged in might get."""
        exchange, request = answer.exchange, answer.fetch
        if not self._is_shut(exchange):
            if (
                answer.status == 200
                and request.want is not Want.STATUS
                and (exchange.body or exchange.carried)
            ):
                self.remember(request.url)
                self._may_renew = bool(self._arguments.login)
            return False
        is_start = request.visit is not None and request.visit.distance == START
        if is_start and request.hops and not self._open and _is_login_page(exchange):
            raise UserError(
                f"{request.hops[0].url} leads to a login form, so the login does not hold."
            )
        return True

    async def confirm(self, doubtful: Exchange) -> bool:
        """Whether the login was renewed since that request. Raises UserError if it is lost."""
        answered_at = time.monotonic()
        sent_at = answered_at - (doubtful.elapsed_ms or 0) / 1000 - 0.05
        async with self._lock:
            shape = _shape_of(doubtful.url)
            if self._renewed_at < sent_at and self._confirmed_at.get(shape, 0) < answered_at:
                began = time.monotonic()
                if shut := await self._page_now_shut(doubtful.url):
                    await self._renew(shut)
                self._confirmed_at[shape] = began
        return self._renewed_at >= sent_at

    async def _renew(self, shut: str) -> None:
        if self._may_renew:
            self._may_renew = False  # until it has opened a further page
            await self.log_in()
            self._renewed_at = time.monotonic()
            if not await self._page_now_shut(shut):
                return
        raise UserError(
            f"The login was lost: {shut} was open, and is now shut. Renew it and resume."
        )

    async def _page_now_shut(self, doubtful: str) -> str | None:
        """Several are tried, since some pages are open to anyone."""
        alike = self._open_by_shape.get(_shape_of(doubtful))
        for url in dict.fromkeys(filter(None, [alike, *reversed(self._open), self._first_open])):
            answer = await self._download(Fetch(url, want=Want.PAGE, meta=_AS_IT_WAS))
            if self._is_shut(answer.exchange):
                return url
        return None

    def _is_shut(self, exchange: Exchange) -> bool:
        if self._is_basic_only:
            return exchange.status in (401, 403)
        if is_redirect(exchange):
            location = exchange.headers["location"][-1]
            return exchange.status not in (301, 308) or looks_like_login(location)
        return exchange.status in (401, 403) or has_password_field(exchange.body)


def _shape_of(url: str) -> str:
    """The first segment of its path, less any number."""
    return _AFTER_NAME.split(target_of(url)[1:], 1)[0]


def _is_login_page(exchange: Exchange) -> bool:
    return has_password_field(exchange.body) and looks_like_login(target_of(exchange.url))
