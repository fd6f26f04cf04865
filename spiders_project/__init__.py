"""Sitecensus: one right row for every URL of a site."""

__version__ = "0.2.0"
