"""A file for each fault that the import repairs. Those that start with `_` are their helpers."""
