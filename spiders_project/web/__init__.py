"""The standards, as pure functions: URLs, encodings, HTTP, robots.txt, sitemaps, CSS."""
