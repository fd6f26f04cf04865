"""Processes that parse pages: on every core, and where no page can hang or crash the crawl."""
