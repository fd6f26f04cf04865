"""Sitecensus from Python.

    import sitecensus
    crawl = sitecensus.crawl("https://example.com/", depth=2)
    crawl.pages.outcome.value_counts()
"""
from spiders_project import __version__
from spiders_project.api.loading import Crawl, load
from spiders_project.api.running import CrawlError, crawl
from spiders_project.errors import UserError

__all__ = ["Crawl", "CrawlError", "UserError", "__version__", "crawl", "load"]

if __name__ == "__main__":
    from spiders_project.commands._shell import main

    main()
