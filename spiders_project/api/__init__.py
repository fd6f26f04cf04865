"""The Python interface. `sitecensus.py` is its front door."""
