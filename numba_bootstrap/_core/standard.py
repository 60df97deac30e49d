"""Importing a standard module that Numba does not, where the user may have a file of its name."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Iterator

from .listings import listdir


@contextlib.contextmanager
def standard_modules() -> Iterator[None]:
    """Imports in this block get Python's own modules, and the program's still get the user's."""
    library = os.path.dirname(contextlib.__file__)
    path, folders = sys.path, [entry for entry in sys.path if isinstance(entry, str)]
    own = [f for f in folders if f == library or os.path.basename(f) in ("lib-dynload", "DLLs")]
    ahead = folders[: folders.index(own[0])] if own else []
    users = _names(ahead) - sys.modules.keys()
    hidden = users and users & _names(own)
    if not hidden:
        yield
        return
    sys.path = [*own, *path]
    try:
        yield
    finally:
        sys.path = path
        for name in [name for name in sys.modules if name.partition(".")[0] in hidden]:
            del sys.modules[name]


def _names(folders: list[str]) -> set[str]:
    names = (name.partition(".")[0] for folder in folders for name in listdir(folder or "."))
    return set(names) - {"", "__pycache__"}
