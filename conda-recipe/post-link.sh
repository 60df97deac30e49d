#!/bin/sh
# Turns autoload on, and leaves a diagnosis for the installer to show. It never fails an install.
# -I and -B: nothing outside the prefix is read, and no bytecode is left that no package owns.
"$PREFIX/bin/python" -I -B -m numba_bootstrap._cli.conda_link link >/dev/null 2>&1
exit 0
