"""Scrapy imports every command on every run, so each imports its machinery only when run."""
