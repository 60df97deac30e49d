"""The import path: the hook, the session, and the undo of every change."""
