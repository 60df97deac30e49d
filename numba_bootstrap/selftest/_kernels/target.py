"""The CUDA target that this process tests. The kernels are the same for each."""

from __future__ import annotations

import os
from typing import Any

from ..._cuda.targets import mlir
from .._stages import TARGET

__all__ = ["cuda", "float32", "instruction", "int32", "typeof"]

IS_MLIR = os.environ.get(TARGET) == mlir.MODULE
if IS_MLIR:
    from numba_cuda_mlir import cuda
    from numba_cuda_mlir.numba_cuda.types import float32, int32
    from numba_cuda_mlir.numba_cuda.typing.typeof import typeof
else:
    from numba import cuda, float32, int32, typeof


def instruction(text: str, inputs: str = "", gives: bool = False) -> Any:
    """Some PTX as a function for kernels to call.

    `inputs` has a letter for each argument: "r" for 32 bits and "l" for 64. In the text they are
    $0, $1 and so on. If it `gives` a 32-bit result, that is $0, and they come after it.
    """
    names = [f"x{i}" for i in range(len(inputs))]
    return (
        _for_mlir(text, inputs, gives, names) if IS_MLIR else _for_numba(text, inputs, gives, names)
    )


def _for_numba(text: str, inputs: str, gives: bool, names: list[str]) -> Any:
    from llvmlite import ir
    from numba import types

    try:
        from numba.cuda.extending import intrinsic  # numba-cuda has its own, in recent versions
    except ImportError:
        from numba.extending import intrinsic

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(32) if gives else ir.VoidType(), [x.type for x in args])
        constraints = ",".join(["=r", *inputs, "~{memory}"][0 if gives else 1 :])
        result = builder.asm(kind, text, constraints, args, side_effect=True)
        return result if gives else context.get_dummy_value()

    # The signature casts Numba's 64-bit integers back.
    kinds = [types.uint32 if letter == "r" else types.uint64 for letter in inputs]
    signature = (types.int32 if gives else types.void)(*kinds)
    # Numba reads the number of arguments off the function.
    return intrinsic(
        eval(f"lambda {', '.join(['typing', *names])}: found", {"found": (signature, codegen)})
    )


def _for_mlir(text: str, inputs: str, gives: bool, names: list[str]) -> Any:
    for i in range(len(inputs) + gives):
        text = text.replace(f"${i}", "{#w0}" if gives and i == 0 else f"{{#r{i - gives}}}")
    operands = ["'=r', 0"] if gives else []
    operands += [f"{letter!r}, {name}" for letter, name in zip(inputs, names)]
    # `inline_ptx` takes only literal strings.
    call = f"experimental.inline_ptx({', '.join([repr(text.replace('#', '$')), *operands])})"
    function = eval(
        f"lambda {', '.join(names)}: {call}",
        {"experimental": cuda.experimental, "__name__": __name__},
    )
    return cuda.jit(function, device=True, inline="always")
