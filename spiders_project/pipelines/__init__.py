"""Item pipelines: what happens to a row."""
