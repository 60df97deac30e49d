"""`numba.roc`: upstream's last, 0.53, is patched; Hygon's builds only get their libraries."""

from ..._core.faults import UNKNOWN_TARGET, too_late
from ..._core.files import read_text
from ..attachment import Rocm
from ..discovery import VARIABLES, Kind
from ..repairs import roc_toolchain, rocmlite

_REPAIRS = (roc_toolchain, rocmlite)
_MARKS = {
    "hlc/libhlc.py": "CDLL(os.path.join(sys.prefix, 'lib', 'librocmlite.so'))",
    "hlc/hlc.py": "self._cmd.CMD_LINK_BUILTINS.format(",
    "hlc/common.py": '"oclc_isa_version_803.amdgcn.bc"',
}


def attach(rocm: Rocm) -> None:
    """Preload the libraries, and patch the toolchain where it is the one that we know."""
    session = rocm.session
    rocm.preload((Kind.HSA, Kind.ROCMLITE))
    if rocm.late and VARIABLES[Kind.HSA] in session.variables.values:
        session.record([too_late("numba.roc looked for the HSA runtime")])
    known = all(mark in read_text(rocm.folder, name) for name, mark in _MARKS.items())
    if rocm.found.dtk_numba or not known:
        text = "This numba.roc is not upstream's: it gets variables and preloading, and no patch."
        session.record([UNKNOWN_TARGET.seen(text, fix="")])
        return
    for repair in _REPAIRS:
        session.guard(repair.apply, rocm)
