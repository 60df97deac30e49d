"""The target that this process tests. The kernels are the same for each."""

import os
from importlib import import_module
from typing import Any

from ..._backends import find_target
from ..._core.host import Host
from .._stages import TARGET

target = find_target(Host.current(), os.environ.get(TARGET, ""))
cuda = target.load()
float32, int32 = target.load(target.types).float32, target.load(target.types).int32
# Makes a float32 of an element of a half-precision array.
widen = float32 if target.has_float16 else import_module(".half", __package__).widen


def instruction(text: str, inputs: str = "", gives: bool = False) -> Any:
    """Some PTX as a function for kernels to call.

    `inputs` has a letter for each argument: "r" for 32 bits and "l" for 64. In the text they are
    $0, $1 and so on. If it `gives` a 32-bit result, that is $0, and they come after it.
    """
    return target.instruction(text, inputs, gives)
