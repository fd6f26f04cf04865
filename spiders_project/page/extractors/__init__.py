"""One extractor a file. The setting EXTRACTORS lists them."""
