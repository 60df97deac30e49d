"""The built-in target runs although numba-cuda is installed.

numba-cuda takes over through a .pth file, which has not run if the package was installed into a
live notebook, or lies on PYTHONPATH. https://github.com/NVIDIA/numba-cuda/issues/470
"""

from __future__ import annotations

import sys
from importlib import import_module, invalidate_caches

from ..._core.host import Host
from ..._runtime.session import Session
from ..discovery import target

_REDIRECTOR = "_numba_cuda_redirector"


def apply(session: Session, host: Host) -> None:
    """Do what the .pth file would have done, just before `numba.cuda` is looked for."""
    if _REDIRECTOR in sys.modules or "numba.cuda" in sys.modules:
        return
    if not target.redirected_folder(host):
        return
    invalidate_caches()
    finder = import_module(_REDIRECTOR).finder

    def undo() -> None:
        if "numba.cuda" not in sys.modules:  # otherwise its other modules must still be found
            sys.meta_path.remove(finder)
            del sys.modules[_REDIRECTOR]

    session.patches.on_undo(undo)
    session.mended("redirector", "numba-cuda is activated, since its .pth file had not run")
