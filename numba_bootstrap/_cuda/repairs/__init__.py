"""A file for each fault that the import mends: its declaration, and `apply(attachment)`.

Every change goes through the session's `patches` or `variables`, which know how to undo it.
"""
