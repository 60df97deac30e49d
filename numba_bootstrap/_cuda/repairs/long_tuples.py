"""Lets a kernel loop over a tuple of more than 30 items, or one with a `*`, on Python 3.15.

Python builds such a tuple as a list, and from 3.15 leaves it one if only a loop reads it. Kernels
cannot have lists, so Numba is shown the step that older Pythons take.
"""

import sys
from importlib import import_module
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

LEFT_A_LIST = Fault("long-tuples", fixed_by=FixedBy.IMPORT,
    cause="Python 3.15 turns a long tuple that a kernel loops over into a list.",
    fix="keeps it a tuple")  # fmt: skip
_INTERPRETER = "numba.core.interpreter"


def _leaves_lists(cuda: Cuda) -> bool:
    return sys.version_info >= (3, 15) and bool(cuda.target.has(traits.USES_NUMBAS_PASSES))


REPAIR = Repair(LEFT_A_LIST, where=_leaves_lists)
REPAIR.reads(_INTERPRETER, "Interpreter.op_LIST_TO_TUPLE")


@REPAIR.wraps(_INTERPRETER, "Interpreter.op_GET_ITER")
def _as_tuple(cuda: Cuda, original: Original, self: Any, inst: Any, value: str) -> Any:
    made = (step.value for step in self.current_block.body if _assigns(step, value))
    is_list = getattr(next(made, None), "op", "") == "build_list"
    if not is_list or import_module("numba.core.target_extension").current_target() != "cuda":
        return original()
    self.op_LIST_TO_TUPLE(inst, value, f"{value}_tuple")
    cuda.applied(REPAIR, "a long tuple in a loop stays a tuple")
    return original(value=f"{value}_tuple")


def _assigns(step: Any, name: str) -> bool:
    return getattr(getattr(step, "target", None), "name", None) == name
