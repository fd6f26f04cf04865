"""Each host's queue, pace and health."""
