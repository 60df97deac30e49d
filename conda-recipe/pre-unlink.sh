#!/bin/sh
# Takes back what post-link.sh did. The file goes even if Python has been removed first.
"$PREFIX/bin/python" -I -B -m numba_bootstrap._cli.conda_link unlink >/dev/null 2>&1
rm -f "$PREFIX"/lib/python*/site-packages/numba_bootstrap_autoload.*
exit 0
