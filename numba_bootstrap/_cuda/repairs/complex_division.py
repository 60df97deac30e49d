"""Has a kernel divide complex numbers as Python does from 3.14, and Numba from 0.68.

An infinite number over a finite one is infinite, and a finite one over an infinite one is zero, by
annex G of the C standard. The older rule gives NaN. Any other quotient stays as the target has it.
"""

from __future__ import annotations

import cmath
import math
import sys
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

LOST_INFINITY = Fault("complex-division", fixed_by=FixedBy.IMPORT,
    cause="Where one of two complex numbers is infinite, a kernel's quotient can be NaN. "
    "From 3.14, Python's is infinite or zero.",
    fix="gives Python's quotient there")  # fmt: skip

_uses_numbas = has(traits.USES_NUMBAS_PASSES)


def _keeps_the_old_rule(cuda: Cuda) -> bool | None:
    if sys.version_info < (3, 14):
        return False
    return cuda.target.numba < (0, 68) if _uses_numbas(cuda) else cuda.target.has(traits.DIVIDES)


REPAIR = Repair(LOST_INFINITY, where=_keeps_the_old_rule)


def recovered(quotient: complex, a: complex, b: complex) -> complex:
    """Runs in the kernel. An infinite number counts by its direction alone."""
    if not (math.isnan(quotient.real) and math.isnan(quotient.imag)):
        return quotient
    if cmath.isinf(a) and cmath.isfinite(b):
        endless, finite, scale, turn = a, b, math.inf, 1.0
    elif cmath.isinf(b) and cmath.isfinite(a):
        endless, finite, scale, turn = b, a, 0.0, -1.0
    else:
        return quotient
    x = math.copysign(1.0 if math.isinf(endless.real) else 0.0, endless.real)
    y = math.copysign(1.0 if math.isinf(endless.imag) else 0.0, endless.imag)
    real, imag = x * finite.real + y * finite.imag, turn * y * finite.real - turn * x * finite.imag
    return complex(scale * real, scale * imag)


@REPAIR.wraps(".cpython.numbers", "complex_div_impl", where=has(traits.DIVIDES))
@REPAIR.wraps("numba.cpython.numbers", "complex_div_impl", where=_uses_numbas)
def _recover(
    cuda: Cuda, original: Original, context: Any, builder: Any, sig: Any, args: Any
) -> Any:
    if not type(context).__module__.startswith(cuda.package):  # the CPU shares Numba's function
        return original()
    kind, values = sig.return_type, [original(), *args]
    quotient = context.compile_internal(builder, recovered, kind(kind, *sig.args), values)
    cuda.applied(REPAIR, "complex numbers divide as in Python")
    return quotient
