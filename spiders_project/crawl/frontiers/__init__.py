"""Which URLs are still to do: in one process, or in Redis."""
