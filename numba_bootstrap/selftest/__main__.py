"""`python -m numba_bootstrap.selftest`, the same as `numba-bootstrap selftest`."""

import sys

from ..__main__ import main

if __name__ == "__main__":
    sys.exit(main(["selftest", *sys.argv[1:]]))
