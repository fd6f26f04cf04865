"""From a page's bytes to its row fields."""
