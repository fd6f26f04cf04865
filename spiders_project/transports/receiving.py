"""Decides, for any transport, how much of an answer's body is read."""
from typing import Awaitable, Callable

from scrapy.settings import Settings

from ..items import Exchange
from ..web.http.body import Body
from ..web.http.media import is_stylesheet, may_be_page
from .limits import page_limit, sitemap_limit
from .messages import Fetch, Want

HasTitle = Callable[[Exchange], Awaitable[bool]]  # of the start of a page

_PAGES = (Want.PAGE, Want.TITLE, Want.PAGE_OR_STYLESHEET)
_STYLESHEETS = (Want.STYLESHEET, Want.PAGE_OR_STYLESHEET)
_SITE_FILES = (Want.SITEMAP, Want.ROBOTS)


class Receiver:
    def __init__(self, settings: Settings) -> None:
        self._page_limit, self._sitemap_limit = page_limit(settings), sitemap_limit(settings)

    def body_for(self, request: Fetch, exchange: Exchange) -> Body | None:
        """What gathers the body, judged from the head. None if it is not wanted."""
        want, limit = request.want, request.option("download_maxsize") or self._page_limit
        if want in _PAGES and may_be_page(exchange):
            return Body(exchange, limit)
        if want is Want.BODY or (want in _STYLESHEETS and is_stylesheet(exchange)):
            return Body(exchange, limit, pages_only=False)
        if want in _SITE_FILES and (exchange.status or 0) < 300:
            return Body(exchange, self._sitemap_limit, pages_only=False)
        return None
