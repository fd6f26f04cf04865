"""The findings, a file for each topic."""
