"""The adapter for `numba.roc`: upstream's last, 0.53, is patched; Hygon's builds only preload."""

from __future__ import annotations

import os
from types import ModuleType

from ..._core.files import read_text
from ..._core.findings import Finding, too_late
from ..._core.host import Host
from ..._runtime.session import Session
from .. import backend as rocm
from ..repairs import roc_toolchain, rocmlite

_MARKS = {
    "hlc/libhlc.py": "CDLL(os.path.join(sys.prefix, 'lib', 'librocmlite.so'))",
    "hlc/hlc.py": "self._cmd.CMD_LINK_BUILTINS.format(",
    "hlc/common.py": '"oclc_isa_version_803.amdgcn.bc"',
}


def attach(session: Session, host: Host, module: ModuleType, late: bool) -> None:
    """Preload the libraries, and patch the toolchain where it is the one that we know."""
    found, plan = rocm.decide(host)
    session.record(rocm.preload(found, rocm.libraries(host, plan, "numba.roc")))
    if late and "NUMBA_HSA_DRIVER" in session.variables.values:
        session.record([too_late("numba.roc looked for the HSA runtime")])
    folder = os.path.dirname(module.__file__ or "")
    if found.dtk_numba or not all(mark in read_text(folder, name) for name, mark in _MARKS.items()):
        text = (
            "This numba.roc is not upstream's, so it gets variables and preloading, and no patch."
        )
        session.record([Finding("note", "unknown-target", text)])
        return
    roc_toolchain.apply(session, plan)
    rocmlite.apply(session, host, plan)
