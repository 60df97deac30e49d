"""Activates numba-cuda. https://github.com/NVIDIA/numba-cuda/issues/470"""

import sys
from importlib import import_module, invalidate_caches

from ..._core.findings import Fault, Mender
from ..._runtime.session import Attachment
from ..targets.numba_cuda import REDIRECTOR, installed

NOT_REDIRECTED = Fault("redirector", mender=Mender.IMPORT,
    cause="The built-in target runs because numba-cuda's .pth file has not, as in a live notebook.",
    cure="activates numba-cuda, except under `python -S`")  # fmt: skip


def apply(to: Attachment) -> None:
    """Do what the .pth file would have done, just before `numba.cuda` is looked for."""
    if REDIRECTOR in sys.modules or "numba.cuda" in sys.modules:
        return
    if not installed(to.host):
        return
    invalidate_caches()
    finder = import_module(REDIRECTOR).finder

    def undo() -> None:
        if "numba.cuda" not in sys.modules:  # otherwise its other modules must still be found
            sys.meta_path.remove(finder)
            del sys.modules[REDIRECTOR]

    to.session.patches.on_undo(undo)
    to.session.mended(NOT_REDIRECTED, "numba-cuda is activated, since its .pth file had not run")
