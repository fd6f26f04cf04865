"""Which URLs a crawl takes on, and which of them are still to do."""
