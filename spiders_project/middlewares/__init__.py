"""Downloader middlewares: what happens to a fetch."""
