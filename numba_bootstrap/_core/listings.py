"""What a folder holds. One that has not changed is read only once.

On Windows this module is on the import path.
"""

from __future__ import annotations

import os
import time

from . import log

# A folder's time moves in ticks, so it may not show a change that soon follows another.
_SETTLED_SECONDS = 2
_known: dict[str, tuple[object, tuple[str, ...]]] = {}


def listdir(folder: str) -> tuple[str, ...]:
    """Its entries, sorted; none where it cannot be read."""
    try:
        found = os.stat(folder)
        state = (found.st_dev, found.st_ino, found.st_mtime_ns, found.st_ctime_ns)
        if folder in _known and _known[folder][0] == state:
            return _known[folder][1]
        is_settled = time.time() - max(found.st_mtime, found.st_ctime) > _SETTLED_SECONDS
        names = tuple(sorted(os.listdir(folder)))
        if is_settled:
            _known[folder] = state, names
    except (OSError, ValueError):
        names = ()
    log.debug("looked in %s: %d entries", folder, len(names))
    return names
