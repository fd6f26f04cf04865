"""The sample site: a small tea shop, with one of nearly every fault that the report knows."""
