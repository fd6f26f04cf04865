"""The version of what is stored: crawl folders, archives and shared jobs."""
FORMAT_VERSION = 1
