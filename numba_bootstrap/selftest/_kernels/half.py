"""Half precision on ROCm, whose targets have no type for it: an array holds the bits."""

from typing import Any

from llvmlite import ir
from numba import float32, uint16
from numba.extending import intrinsic


@intrinsic
def widen(typing: Any, bits: Any) -> Any:
    """The float32 that 16 bits stand for. The GPU has an instruction for it."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(builder.bitcast(values[0], ir.HalfType()), ir.FloatType())

    return float32(uint16), build
