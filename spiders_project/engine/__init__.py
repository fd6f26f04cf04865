"""Scrapy's scheduler, downloader and scraper, fitted to this crawl."""
