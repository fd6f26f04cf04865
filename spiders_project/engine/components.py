"""The components behind the spiders.

They replace Scrapy's `_BASE` lists, so that those a user adds in the usual settings join them.
"""
from typing import Any

from scrapy.settings import Settings

from .. import settings as defaults
from ..errors import UserError

_HERE = "spiders_project"
_MIDDLEWARES = f"{_HERE}.middlewares"

_FOR_ROWS: dict[str, Any] = {
    "ITEM_PIPELINES_BASE": {
        f"{_HERE}.pipelines.encoding.EncodingPipeline": 100,
        f"{_HERE}.pipelines.export.ExportPipeline": 900,
    },
    "EXTENSIONS_BASE": {
        f"{_HERE}.extensions.stats.Stats": 0,
        f"{_HERE}.extensions.time_box.TimeBox": 0,
        f"{_HERE}.engine.feeds.Feeds": 0,
        f"{_HERE}.extensions.console.Console": 1,
    },
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOAD_HANDLERS_BASE": {},
}
_FOR_FETCHING: dict[str, Any] = {
    "SCHEDULER": f"{_HERE}.engine.scheduler.HostScheduler",
    "DOWNLOADER": f"{_HERE}.engine.downloader.TaskDownloader",
    # Requests pass down this list, and answers back up it.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        f"{_MIDDLEWARES}.guards.UrlGuardMiddleware": 50,
        f"{_MIDDLEWARES}.robots.RobotsMiddleware": 100,
        f"{_MIDDLEWARES}.head_fallback.HeadFallbackMiddleware": 200,
        f"{_MIDDLEWARES}.redirects.RedirectMiddleware": 300,
        f"{_MIDDLEWARES}.login.LoginMiddleware": 350,
        f"{_MIDDLEWARES}.retry.RetryMiddleware": 400,
        f"{_MIDDLEWARES}.revalidation.RevalidationMiddleware": 450,
        f"{_MIDDLEWARES}.pacing.PacingMiddleware": 500,
        f"{_MIDDLEWARES}.credentials.CredentialsMiddleware": 600,
        f"{_MIDDLEWARES}.cookies.CookiesMiddleware": 700,
    },
}
# Scrapy's own extensions, loaded only if one of their settings asks for them.
_ON_REQUEST = {
    "scrapy.extensions.memusage.MemoryUsage": ("MEMUSAGE_LIMIT_MB", "MEMUSAGE_WARNING_MB"),
    "scrapy.extensions.memdebug.MemoryDebugger": ("MEMDEBUG_ENABLED",),
    "scrapy.extensions.statsmailer.StatsMailer": ("STATSMAILER_RCPTS",),
    "scrapy.extensions.telnet.TelnetConsole": ("TELNETCONSOLE_ENABLED",),
}
# Switching one of Scrapy's off by its name switches off ours in its place.
_IN_PLACE_OF = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": "robots.RobotsMiddleware",
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": "redirects.RedirectMiddleware",
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": "retry.RetryMiddleware",
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": "cookies.CookiesMiddleware",
}


def add_components(settings: Settings, fetches: bool) -> None:
    """Also the project's defaults, for a script that has not loaded its settings."""
    for name in filter(str.isupper, dir(defaults)):
        if not settings.getpriority(name):
            settings.set(name, getattr(defaults, name), "project")
    components = {**_FOR_ROWS, **(_FOR_FETCHING if fetches else {})}
    wanted = {path: 0 for path, names in _ON_REQUEST.items() if any(map(settings.get, names))}
    components["EXTENSIONS_BASE"] = {**components["EXTENSIONS_BASE"], **wanted}
    given = settings.getdict("DOWNLOADER_MIDDLEWARES")
    off = [
        f"{_MIDDLEWARES}.{ours}"
        for name, ours in _IN_PLACE_OF.items()
        if given.get(name, 0) is None
    ]
    middlewares = components["DOWNLOADER_MIDDLEWARES_BASE"]
    components["DOWNLOADER_MIDDLEWARES_BASE"] = {
        k: middlewares[k] for k in middlewares if k not in off
    }
    if not settings.getpriority("LOG_FORMATTER"):
        components["LOG_FORMATTER"] = f"{_HERE}.extensions.log_format.RowLogFormatter"
    for name, value in components.items():
        if name in ("SCHEDULER", "DOWNLOADER") and settings.getpriority(name):
            raise UserError(f"The setting {name} is not supported: the crawl needs its own.")
        settings.set(name, value, "spider")
