"""The gate for CI: whether a crawl passes, and its failures in each format."""
