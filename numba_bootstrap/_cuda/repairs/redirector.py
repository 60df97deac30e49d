"""Activates numba-cuda. https://github.com/NVIDIA/numba-cuda/issues/470"""

import sys
from importlib import import_module, invalidate_caches

from ..._faults import Fault, FixedBy
from ..._runtime.attachment import Attachment
from ..._runtime.repair import Repair
from .. import REDIRECTOR
from ..targets.numba_cuda import installed

NOT_REDIRECTED = Fault("redirector", fixed_by=FixedBy.IMPORT,
    cause="The built-in target runs because numba-cuda was installed after Python had started.",
    fix="activates numba-cuda, as a restart would")  # fmt: skip


REPAIR = Repair(NOT_REDIRECTED, where=lambda to: REDIRECTOR not in sys.modules)


@REPAIR.at_start
def _activate(to: Attachment) -> None:
    """Do what the .pth file would have done, just before `numba.cuda` is looked for."""
    if "numba.cuda" in sys.modules or not installed(to.host):
        return
    invalidate_caches()
    before = list(sys.meta_path)
    import_module(REDIRECTOR)
    added = [finder for finder in sys.meta_path if finder not in before]

    def undo() -> None:
        if "numba.cuda" not in sys.modules:  # otherwise its other modules must still be found
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in added]
            del sys.modules[REDIRECTOR]

    to.session.patches.on_undo(undo)
    to.applied(REPAIR, "numba-cuda is activated, since its .pth file had not run")
