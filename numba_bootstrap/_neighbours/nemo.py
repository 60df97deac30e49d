"""How NeMo sees this machine, read from its files without importing it."""

import re
from typing import Iterator

from .._core.files import read_text
from .._core.versions import dotted, numbers
from .._faults import Finding, Level
from .._faults.neighbours import NEMO_CHECK
from .._runtime.backend import Context
from .._runtime.environment import MARK
from .nemo_precision import BINDING


def check(context: Context) -> Iterator[Finding]:
    """Why NeMo's own check may say that Numba is not supported."""
    host, seen = context.host, context.report
    source = read_text(host.locate("nemo/core/utils/numba_utils.py"))
    if not source:
        return
    name = f"NeMo {context.version('nemo-toolkit')}".strip()
    says = f'{name} will say that Numba is "not supported", because'
    harmless = "none is needed for the losses; STRICT_NUMBA_COMPAT_CHECK=0 ends the check"
    majors = re.search(r"get_version\(\)\[0\] *(?:in|==) *(.*)", source)
    wanted = numbers(majors[1]) if majors else ()
    has_list = "(11, 0), (11, 1)" in read_text(seen.folder, "cudadrv/runtime.py")
    if context.error or not seen.ok:
        yield NEMO_CHECK.seen(f"{says} of the fault above.", fix="")
    elif wanted and not set(wanted) & set(seen.runtime[:1]):
        series = " or ".join(map(str, wanted))
        why = f"it wants CUDA {series}, and the runtime is {dotted(seen.runtime)}"
        yield NEMO_CHECK.seen(f"{says} {why}.", fix=harmless)
    elif "is_supported_version" in source and has_list and seen.runtime > (11, 7):
        why = "it asks `cuda.is_supported_version()`, whose list ends at CUDA 11"
        yield NEMO_CHECK.seen(f"{says} {why}.", fix=harmless)
    if host.environ.get(BINDING) == "1" and MARK + BINDING not in host.environ:
        yield Finding(Level.OK, "nemo", f"{name} keeps fp16 logits")
    else:
        yield Finding(Level.OK, "nemo", f"{name} upcasts 16-bit logits, unless you set {BINDING}=1")
