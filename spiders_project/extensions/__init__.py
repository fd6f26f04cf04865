"""Scrapy extensions: feeds and the console."""
