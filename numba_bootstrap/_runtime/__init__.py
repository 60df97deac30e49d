"""What runs in the user's program: the import hook, the engine of repairs, and the session."""
