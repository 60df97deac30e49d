"""The self-test. Run it as `python -m numba_bootstrap.selftest`; it has no Python interface."""
