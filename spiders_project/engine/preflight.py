"""Checks on settings and feeds that Scrapy would let pass, or fail on only later and quietly."""
import logging
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings, Settings, default_settings
from w3lib.url import file_uri_to_path

from .. import settings as defaults
from ..errors import UserError
from ..exporters import WHOLE_DOCUMENTS

_LEAST = {
    "CONCURRENT_REQUESTS": 1,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "CONCURRENT_REQUESTS_PER_OUTSIDE_HOST": 1,
    "DOWNLOAD_MAXSIZE": 0,
    "RETRY_TIMES": 0,
    "REDIRECT_MAX_TIMES": 0,
    "URLLENGTH_LIMIT": 0,
    "RENDER_TABS": 1,
    "HOST_PATIENCE": 0.0,
    "NEW_HOST_PATIENCE": 0.0,
    "DOWNLOAD_DELAY": 0.0,
    "DOWNLOAD_TIMEOUT": 0.0,
    "CLOSESPIDER_TIMEOUT": 0.0,
    "CLOSESPIDER_ITEMCOUNT": 0,
    "CLOSESPIDER_PAGECOUNT": 0,
    "CLOSESPIDER_ERRORCOUNT": 0,
    "MEMUSAGE_LIMIT_MB": 0,
    "MEMUSAGE_WARNING_MB": 0,
}
_FLAGS = ("ROBOTSTXT_OBEY", "COOKIES_ENABLED", "RETRY_ENABLED", "REDIRECT_ENABLED")
_UNSUPPORTED = {
    "JOBDIR": "it loses URLs when a crawl is killed. Use -a out=DIR -a resume=true",
    "AUTOTHROTTLE_ENABLED": "hosts are paced by DOWNLOAD_DELAY, Crawl-delay and Retry-After",
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "HTTPCACHE_ENABLED": "use -a archive=true and the replay spider",
    "DEPTH_LIMIT": "use -a depth=N",
    "DEPTH_PRIORITY": "the nearest pages always go first",
    "DOWNLOAD_HANDLERS": "requests go through the crawl's own transports; see -a render",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a cut body is always reported, as truncated",
    "DOWNLOAD_WARNSIZE": "each row has its size, and DOWNLOAD_MAXSIZE is the limit",
    "DUPEFILTER_CLASS": "the frontier knows each URL by its exact text; see -a ignore_params",
    "ROBOTSTXT_PARSER": "robots.txt is read as RFC 9309 says",
    "METAREFRESH_ENABLED": "a refresh is followed as a link",
    "AJAXCRAWL_ENABLED": "use -a render=auto",
    "COOKIES_DEBUG": "cookies are kept out of the log",
    **dict.fromkeys(("REFERER_ENABLED", "REFERRER_POLICY"), "use DEFAULT_REQUEST_HEADERS"),
    **dict.fromkeys(
        ("DNS_RESOLVER", "DNSCACHE_ENABLED", "DNSCACHE_SIZE", "DNS_TIMEOUT"),
        "the system's resolver is used, within DOWNLOAD_TIMEOUT; see -a resolve",
    ),
    **dict.fromkeys(
        (
            "DOWNLOADER_CLIENTCONTEXTFACTORY",
            "DOWNLOADER_CLIENT_TLS_CIPHERS",
            "DOWNLOADER_CLIENT_TLS_METHOD",
            "DOWNLOADER_HTTPCLIENTFACTORY",
        ),
        "TLS is as in a browser; see -a trust",
    ),
    **dict.fromkeys(
        (
            "SCHEDULER_DISK_QUEUE",
            "SCHEDULER_MEMORY_QUEUE",
            "SCHEDULER_PRIORITY_QUEUE",
            "RETRY_PRIORITY_ADJUST",
            "REDIRECT_PRIORITY_ADJUST",
        ),
        "each host has its own queue, nearest first",
    ),
}
# Scrapy reads these too, though it has no default for them.
_WITHOUT_DEFAULT = re.compile(
    r"(?:AWS|FILES|IMAGES|MEDIA|HTTPERROR|MAIL)_.*|FEED_(?:URI|FORMAT)|LIVE_PROGRESS"
)
_USERS_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
_OFF = (None, False, "", "0", "False", "false")
_LONE_PERCENT = re.compile(r"(%\(\w+\)[0-9]*[sd]|%%)|%")


def check_settings(settings: Settings) -> None:
    for name, advice in _UNSUPPORTED.items():
        if _is_changed(settings, name):
            raise UserError(f"The setting {name} is not supported: {advice}.")
    _check_spelling(settings)
    try:
        settings.getdict("DEFAULT_REQUEST_HEADERS")
    except ValueError:
        raise UserError("The setting DEFAULT_REQUEST_HEADERS must be a JSON object.") from None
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


def _is_changed(settings: Settings, name: str) -> bool:
    value, usual = settings[name], getattr(defaults, name, getattr(default_settings, name, None))
    if isinstance(value, BaseSettings):
        return any(each is not None for each in value.values())
    if usual in _OFF or usual is True:
        return (value in _OFF) != (usual in _OFF)
    return str(value) != str(usual)


def _check_spelling(settings: Settings) -> None:
    """Any name may be a user's own, so only one that is nearly a known name is questioned."""
    known = {
        name for module in (defaults, default_settings) for name in dir(module) if name.isupper()
    }
    for name in [name for name in settings if name not in known]:
        close = get_close_matches(name.upper(), known, 1, 0.85)
        if close and not _WITHOUT_DEFAULT.fullmatch(name):
            message = f"The setting {name} is not known. The nearest is {close[0]}."
            if not any(settings.getdict(each) for each in _USERS_COMPONENTS):
                raise UserError(message)
            logging.getLogger("sitecensus").warning(message)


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
        whole_document = options["format"] in WHOLE_DOCUMENTS
        if whole_document and not options.get("overwrite") and path.stat().st_size:
            raise UserError(f"Rows cannot be added to {path}. Replace it with -O, or use .jsonl.")


def _feed_files(settings: Settings) -> Iterator[tuple[Path, dict[str, Any]]]:
    for uri, options in settings.getdict("FEEDS").items():
        scheme = urlsplit(str(uri)).scheme
        if scheme not in settings.getwithbase("FEED_STORAGES"):
            raise UserError(f"An output's name begins with {scheme}:, which is no kind of storage.")
        if scheme in ("", "file"):
            name = str(uri).replace("%%", "%")
            yield Path(file_uri_to_path(name) if scheme else name).absolute(), options
