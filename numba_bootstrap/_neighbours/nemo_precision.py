"""Keeps NeMo's transducer losses at a precision that works.

With Numba's binding variable at 1, NeMo stops upcasting 16-bit logits, and its kernels cannot take
bfloat16. https://github.com/NVIDIA-NeMo/NeMo/issues/15996
"""

import contextlib
import os
import sys
from typing import Any

from .._core.files import read_text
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


def _is_ours() -> bool:
    """Whether the import has set the variable, and not the user."""
    return os.environ.get(MARK + BINDING) == "1"


def _reads_our_variable(to: Attachment) -> bool:
    return _is_ours() and BINDING in read_text(to.loaded(".").__file__)


OUR_VARIABLE = Repair(BFLOAT16, needed=_reads_our_variable)


@OUR_VARIABLE.wraps(".", "is_numba_cuda_fp16_supported")
def _hide_our_variable(to: Attachment, original: Original, return_reason: bool) -> Any:
    if not _is_ours():
        return original()
    to.applied(OUR_VARIABLE, f"NeMo does not see the {BINDING} that the import has set")
    reason = f"Set {BINDING}=1 yourself to keep fp16; numba_bootstrap's setting does not count."
    return (False, reason) if return_reason else False


UPCAST = Repair(BFLOAT16, needed=lambda to: os.environ.get(BINDING) == "1" and not _is_ours())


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
