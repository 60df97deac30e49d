"""Upstream's own tests as the judge, on set-ups that are drawn from a seed. See docs/matrix.md."""
