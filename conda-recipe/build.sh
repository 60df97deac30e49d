#!/bin/bash
set -euo pipefail
"$PYTHON" -m pip install . --no-deps --no-build-isolation

# The build tools drop a noarch package's link scripts without a word, so they are installed here.
# What lies in bin goes to bin on Unix and to Scripts on Windows, where conda looks for each kind.
for script in post-link.sh post-link.bat pre-unlink.sh pre-unlink.bat; do
    install -m 755 "$RECIPE_DIR/scripts/$script" "$PREFIX/bin/.$PKG_NAME-$script"
done
