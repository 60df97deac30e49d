"""Activates numba-cuda. https://github.com/NVIDIA/numba-cuda/issues/470"""

from __future__ import annotations

import sys
from importlib import import_module, invalidate_caches

from ..._faults import Fault, FixedBy
from ..._runtime.attachment import Attachment
from ..._runtime.repair import Repair
from ..._runtime.target import locate
from ..._runtime.watchlist import TARGETS, Row

NOT_REDIRECTED = Fault("redirector", fixed_by=FixedBy.IMPORT,
    cause="The built-in target runs because numba-cuda was installed after Python had started.",
    fix="activates numba-cuda, as a restart would")  # fmt: skip


def _not_activated(to: Attachment) -> list[Row]:
    rows = (row for row in TARGETS if row.redirector and row.module == to.package)
    return [row for row in rows if row.redirector not in sys.modules]


REPAIR = Repair(NOT_REDIRECTED, where=lambda to: bool(_not_activated(to)))


@REPAIR.before()
def _activate(to: Attachment) -> None:
    """Do what the .pth file would have done, just before the target's module is looked for."""
    row = next((row for row in _not_activated(to) if locate(row, to.host)), None)
    if row is None or to.package in sys.modules:
        return
    invalidate_caches()
    before = list(sys.meta_path)
    import_module(row.redirector)
    added = [finder for finder in sys.meta_path if finder not in before]

    def undo() -> None:
        if to.package not in sys.modules:  # otherwise its other modules must still be found
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in added]
            del sys.modules[row.redirector]

    to.session.patches.on_undo(undo)
    to.applied(REPAIR, f"{row.name} is activated, since its .pth file had not run")
