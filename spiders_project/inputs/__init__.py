"""Users' files: lists of URLs, tables and saved pages."""
