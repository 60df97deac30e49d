"""`status()` and `doctor`: the trials, the checks, and the record of the last self-test."""
