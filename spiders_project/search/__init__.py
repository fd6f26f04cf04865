"""Full-text search of a crawl folder."""
