"""Checks on settings and feeds that Scrapy would let pass, or fail on only later and quietly."""
import os
import re
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import urlsplit
from urllib.request import getproxies_environment  # type: ignore[attr-defined]

from scrapy.settings import Settings
from w3lib.url import file_uri_to_path

from ..errors import UserError
from ..web.urls import typed_url

_LEAST = {
    "CONCURRENT_REQUESTS": 1,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "CONCURRENT_REQUESTS_PER_OUTSIDE_HOST": 1,
    "DOWNLOAD_MAXSIZE": 0,
    "RETRY_TIMES": 0,
    "REDIRECT_MAX_TIMES": 0,
    "DOWNLOAD_DELAY": 0.0,
    "DOWNLOAD_TIMEOUT": 0.0,
    "CLOSESPIDER_TIMEOUT": 0.0,
    "CLOSESPIDER_ITEMCOUNT": 0,
}
_FLAGS = ("ROBOTSTXT_OBEY", "COOKIES_ENABLED", "RETRY_ENABLED", "REDIRECT_ENABLED")
_UNSUPPORTED = {
    "JOBDIR": "it loses URLs when a crawl is killed. Use -a out=DIR -a resume=true",
    "AUTOTHROTTLE_ENABLED": "hosts are paced by DOWNLOAD_DELAY, Crawl-delay and Retry-After",
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "HTTPCACHE_ENABLED": "use -a archive=true and the replay spider",
    "DEPTH_LIMIT": "use -a depth=N",
}
_LONE_PERCENT = re.compile(r"(%\((?:name|time|batch_time|batch_id)\)[0-9]*[sd]|%%)|%")


def check_settings(settings: Settings) -> None:
    for name, advice in _UNSUPPORTED.items():
        if settings[name] not in (None, False, "", "0", "False", "false"):
            raise UserError(f"The setting {name} is not supported: {advice}.")
    for name, least in _LEAST.items():
        kind = "whole number" if isinstance(least, int) else "number"
        try:
            if not type(least)(settings[name]) >= least:
                raise ValueError
        except ValueError:
            raise UserError(f"The setting {name} must be a {kind} from {least:g} up.") from None
    for name in _FLAGS:
        try:
            settings.getbool(name)
        except ValueError:
            raise UserError(f"The setting {name} must be True or False.") from None
    if not all(str(code).strip().isdecimal() for code in settings.getlist("RETRY_HTTP_CODES")):
        raise UserError("The setting RETRY_HTTP_CODES must be statuses, separated by commas.")


def check_proxies() -> None:
    for scheme, proxy in getproxies_environment().items():
        if scheme in ("http", "https") and not typed_url(
            proxy if "://" in proxy else f"http://{proxy}"
        ):
            raise UserError(f"The variable {scheme}_proxy must have the form http://host:port.")


def with_literal_percents(feeds: dict[str, Any]) -> dict[str, Any]:
    """A feed's name is a template, in which a plain % would be an error."""
    return {
        _LONE_PERCENT.sub(lambda found: found[1] or "%%", str(uri)): feeds[uri] for uri in feeds
    }


def check_feeds(settings: Settings, inputs: list[str]) -> None:
    """Looks without touching, so that one bad feed leaves the others as they were."""
    for path, options in _feed_files(settings):
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise UserError(f"The output {path} cannot be written.")
        if nearest != path:
            continue
        if any(path.samefile(each) for each in inputs if os.path.exists(each)):
            raise UserError(f"The output {path} is one of this crawl's own files.")
        whole_document = options["format"] in ("json", "html")
        if whole_document and not options.get("overwrite") and path.stat().st_size:
            raise UserError(f"Rows cannot be added to {path}. Replace it with -O, or use .jsonl.")


def _feed_files(settings: Settings) -> Iterator[tuple[Path, dict[str, Any]]]:
    for uri, options in settings.getdict("FEEDS").items():
        scheme = urlsplit(str(uri)).scheme
        if scheme not in settings.getwithbase("FEED_STORAGES"):
            raise UserError(f"The output {uri} begins with {scheme}:, which is no kind of storage.")
        if scheme in ("", "file"):
            name = str(uri).replace("%%", "%")
            yield Path(file_uri_to_path(name) if scheme else name).absolute(), options
