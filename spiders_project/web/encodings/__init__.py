"""Which encoding a page has, and its decoding as browsers do it."""
