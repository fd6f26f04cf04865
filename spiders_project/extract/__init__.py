"""Pure functions from bytes and text to values: no Scrapy, network or disk."""
