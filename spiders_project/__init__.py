"""Sitecensus: one right row for every URL of a site."""

import time

STARTED_AT = time.monotonic()
__version__ = "0.2.0"
