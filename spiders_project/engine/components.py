"""The components behind the spiders.

They replace Scrapy's `_BASE` lists, so that those a user adds in the usual settings join them.
"""
from typing import Any

_HERE = "spiders_project"

ROW_COMPONENTS: dict[str, Any] = {
    "ITEM_PIPELINES_BASE": {
        f"{_HERE}.pipelines.encoding.EncodingPipeline": 100,
        f"{_HERE}.pipelines.export.ExportPipeline": 900,
    },
    "EXTENSIONS_BASE": {
        "scrapy.extensions.closespider.CloseSpider": 0,
        f"{_HERE}.extensions.feeds.Feeds": 0,
        f"{_HERE}.extensions.console.Console": 1,
    },
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOAD_HANDLERS_BASE": {},
    "LOG_FORMATTER": f"{_HERE}.extensions.log_format.RowLogFormatter",
}

FETCH_COMPONENTS: dict[str, Any] = {
    **ROW_COMPONENTS,
    "SCHEDULER": f"{_HERE}.engine.scheduler.HostScheduler",
    "DOWNLOADER": f"{_HERE}.engine.downloader.TaskDownloader",
    # Requests pass down this list, and answers back up it.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        f"{_HERE}.middlewares.guards.UrlGuardMiddleware": 50,
        f"{_HERE}.middlewares.robots.RobotsMiddleware": 100,
        f"{_HERE}.middlewares.head_fallback.HeadFallbackMiddleware": 200,
        f"{_HERE}.middlewares.redirects.RedirectMiddleware": 300,
        f"{_HERE}.middlewares.retry.RetryMiddleware": 400,
        f"{_HERE}.middlewares.pacing.PacingMiddleware": 500,
        f"{_HERE}.middlewares.credentials.CredentialsMiddleware": 600,
        f"{_HERE}.middlewares.cookies.CookiesMiddleware": 700,
    },
}
