"""Keeps NeMo's transducer losses at a precision that works.

With Numba's binding variable at 1, NeMo stops upcasting 16-bit logits, and its kernels cannot take
bfloat16. https://github.com/NVIDIA-NeMo/NeMo/issues/15996
"""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from .._faults import Fault, FixedBy
from .._runtime.attachment import Attachment
from .._runtime.calls import Original
from .._runtime.environment import MARK
from .._runtime.repair import Repair

BINDING = "NUMBA_CUDA_USE_NVIDIA_BINDING"  # NeMo reads Numba's variable too
_UPCAST = "NeMo's losses get bfloat16 logits as float32"
BFLOAT16 = Fault("nemo-bf16", fixed_by=FixedBy.IMPORT,
    cause="NeMo hands bfloat16 logits to kernels that cannot take them.",
    fix="upcasts them",
    errors=("NumbaNotImplementedError: |V2", "|V2 cannot be represented as a Numba type"),
)  # fmt: skip


def is_ours() -> bool:
    """Whether the import has set the variable, and not the user."""
    return os.environ.get(MARK + BINDING) == "1"


UPCAST = Repair(BFLOAT16, needed=lambda to: os.environ.get(BINDING) == "1" and not is_ours())


@UPCAST.wraps(".", "RNNTLossNumba.forward|MultiblankRNNTLossNumba.forward|TDTLossNumba.forward")
def _upcast(to: Attachment, original: Original, acts: Any) -> Any:
    if not getattr(acts, "is_cuda", False) or acts.dtype != sys.modules["torch"].bfloat16:
        return original()
    if to.session.repairs.get(UPCAST.code) != _UPCAST and not _passes_for_float16(acts):
        with contextlib.suppress(Exception):  # a later NeMo or Numba may take them as they are
            return original()
    loss = original.again(acts=acts.float())
    to.applied(UPCAST, _UPCAST)
    return loss


def _passes_for_float16(tensor: Any) -> bool:
    """Some releases of torch tell Numba so. Then nothing fails, and the loss is wrong."""
    try:
        return bool(tensor.detach().__cuda_array_interface__["typestr"] == "<f2")
    except Exception:
        return False
