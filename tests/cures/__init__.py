"""`fix` and `explain` on set-ups that are drawn from a seed, and fail. See docs/matrix.md."""
