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
HOST_PATIENCE = 600  # seconds for a host that was answering to come back
NEW_HOST_PATIENCE = 10  # and for one that has yet to give a page
URLLENGTH_LIMIT = 8000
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

REDIS_URL: str | None = None
BROWSER: str | None = None  # for `render`; by default Chromium or Chrome is looked for
RENDER_TABS = 4

LOG_LEVEL = "WARNING"
SUMMARY = True
CRAWL_FOLDER: bool | None = None  # with no `out`; by default, one is made if there is no feed
NAMED_URL: str | None = None  # given to `scrapy parse`, and so may be private
CONFIG_FILE: str | None = None  # the one whose settings are in force
FEED_EXPORT_ENCODING = "utf-8"
FEED_STORE_EMPTY = True
FEED_STORAGES = dict.fromkeys(("", "file"), "spiders_project.engine.feeds.PathStorage")
FEED_EXPORTERS = exporters.BY_FORMAT
