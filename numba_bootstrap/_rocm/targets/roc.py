"""`numba.roc`: upstream's last, 0.53, is patched; Hygon's builds only get their libraries."""

from ..._faults.settings import UNKNOWN_TARGET, too_late
from ..discovery import VARIABLES, Kind
from ..loaded_target import Rocm
from ..repairs import roc_toolchain, rocmlite

REPAIRS = (roc_toolchain.REPAIR, *rocmlite.REPAIRS)


def attach(rocm: Rocm) -> None:
    """Preload the libraries, and patch the toolchain where it is the one that we know."""
    session = rocm.session
    rocm.preload((Kind.HSA, Kind.ROCMLITE))
    if rocm.late and VARIABLES[Kind.HSA] in session.variables.values:
        session.record([too_late("numba.roc looked for the HSA runtime")])
    if rocm.found.dtk_numba:
        text = "This numba.roc is not upstream's: it gets variables and preloading, and no patch."
        session.record([UNKNOWN_TARGET.seen(text, fix="")])
    rocm.apply(*REPAIRS)
