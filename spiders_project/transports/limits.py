"""The limits that come from Scrapy's settings."""
import sys

from scrapy.settings import Settings

from ..settings import DOWNLOAD_MAXSIZE

_SITEMAP_PROTOCOL_LIMIT = 50 * 1024**2


def page_limit(settings: Settings) -> int:
    return int(settings.getint("DOWNLOAD_MAXSIZE")) or sys.maxsize


def sitemap_limit(settings: Settings) -> int:
    """Any valid sitemap is read, unless the user has set a size of their own."""
    limit = page_limit(settings)
    return _SITEMAP_PROTOCOL_LIMIT if limit == DOWNLOAD_MAXSIZE else limit
