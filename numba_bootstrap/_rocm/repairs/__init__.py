"""A file for each fault that the import mends."""
