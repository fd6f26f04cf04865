"""A request in, an exchange out."""
