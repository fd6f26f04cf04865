"""A format per file, its reader beside its writer."""
