"""Lets a kernel loop over a tuple of more than 30 items, or one with a `*`, from Python 3.14.

Python builds such a tuple as a list, and now leaves it one if only a loop reads it. Kernels cannot
have lists, so the target is shown the step that older Pythons take.
"""

import sys
from importlib import import_module
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

LEFT_A_LIST = Fault("long-tuples", fixed_by=FixedBy.IMPORT,
    cause="From Python 3.14, a long tuple that a kernel loops over is a list.",
    fix="keeps it a tuple")  # fmt: skip

REPAIR = Repair(LEFT_A_LIST, where=lambda cuda: sys.version_info >= (3, 14))


def _uses_numbas(cuda: Cuda) -> bool:
    return not cuda.target.has(traits.READS_BYTECODE)


@REPAIR.wraps(".core.interpreter", "Interpreter.op_GET_ITER", where=has(traits.READS_BYTECODE))
@REPAIR.wraps("numba.core.interpreter", "Interpreter.op_GET_ITER", where=_uses_numbas)
def _as_tuple(cuda: Cuda, original: Original, self: Any, inst: Any, value: str) -> Any:
    made = (step.value for step in self.current_block.body if _assigns(step, value))
    if getattr(next(made, None), "op", "") != "build_list" or _is_for_cpu(cuda):
        return original()
    self.op_LIST_TO_TUPLE(inst, value, f"{value}_tuple")
    cuda.applied(REPAIR, "a long tuple in a loop stays a tuple")
    return original(value=f"{value}_tuple")


def _assigns(step: Any, name: str) -> bool:
    return getattr(getattr(step, "target", None), "name", None) == name


def _is_for_cpu(cuda: Cuda) -> bool:
    """There, lists work."""
    targets = _uses_numbas(cuda) and import_module("numba.core.target_extension")
    return bool(targets and targets.current_target() != "cuda")
