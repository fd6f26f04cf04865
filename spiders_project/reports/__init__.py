"""From rows to pages for people."""
