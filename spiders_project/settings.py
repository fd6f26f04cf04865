"""Defaults for every spider in the project. `-s NAME=VALUE` overrides any of them."""
from . import __version__, exporters
from .page import extractors

BOT_NAME = "sitecensus"
PROGRAM = "scrapy"  # as the user calls it, for the commands that a summary suggests
SPIDER_MODULES = ["spiders_project.spiders"]
NEWSPIDER_MODULE = "spiders_project.spiders"
COMMANDS_MODULE = "spiders_project.commands"

TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

USER_AGENT = f"Sitecensus/{__version__} (site audit crawler)"
DEFAULT_REQUEST_HEADERS: dict[str, str] = {}
ROBOTSTXT_OBEY = True

CONCURRENT_REQUESTS = 64
CONCURRENT_REQUESTS_PER_DOMAIN = 8
CONCURRENT_REQUESTS_PER_OUTSIDE_HOST = 2
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 32 * 1024**2
SCRAPER_SLOT_MAX_ACTIVE_SIZE = DOWNLOAD_MAXSIZE

EXTRACTORS_BASE = extractors.BUILT_IN
EXTRACTORS: dict[str, int | None] = {}

# These protect `scrapy shell` and `scrapy fetch`, which use stock components.
DOWNLOAD_HANDLERS = {"file": None, "data": None, "ftp": None, "s3": None}
DOWNLOADER_CLIENTCONTEXTFACTORY = "scrapy.core.downloader.contextfactory.BrowserLikeContextFactory"
REFERER_ENABLED = False  # it imports whatever a Referrer-Policy header names
METAREFRESH_ENABLED = False  # its regular expression can take minutes
TELNETCONSOLE_ENABLED = False

LOG_LEVEL = "WARNING"
FEED_EXPORT_ENCODING = "utf-8"
FEED_STORE_EMPTY = True
FEED_STORAGES = dict.fromkeys(("", "file"), "spiders_project.extensions.feeds.PathStorage")
FEED_EXPORTERS = exporters.BY_FORMAT
