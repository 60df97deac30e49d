"""Keeps NeMo's transducer losses at a precision that works.

With Numba's binding variable at 1, NeMo stops upcasting 16-bit logits, and its kernels cannot take
bfloat16. https://github.com/NVIDIA-NeMo/NeMo/issues/15996
"""

from __future__ import annotations

import os
import sys
from typing import Any

from .._core.findings import Fault, Mender
from .._core.value import Original
from .._runtime.session import Attachment
from .._runtime.variables import MARK

BINDING = "NUMBA_CUDA_USE_NVIDIA_BINDING"  # NeMo reads Numba's variable too
BFLOAT16 = Fault("nemo-bf16", mender=Mender.IMPORT,
    cause="NeMo hands bfloat16 logits to kernels that cannot take them.",
    cure="upcasts them",
    errors=("NumbaNotImplementedError: |V2", "|V2 cannot be represented as a Numba type"),
)  # fmt: skip


def apply(to: Attachment, module: str) -> None:
    """Hide from NeMo a variable that is ours, and upcast bfloat16 whoever set it."""

    def fp16_supported(original: Original, return_reason: bool = False) -> Any:
        if os.environ.get(MARK + BINDING) != "1":
            return original(return_reason)
        reason = f"Set {BINDING}=1 yourself to keep fp16; numba_bootstrap's setting does not count."
        return (False, reason) if return_reason else False

    def forward(original: Original, loss: Any, acts: Any, *args: Any, **kwargs: Any) -> Any:
        if acts.is_cuda and acts.dtype == sys.modules["torch"].bfloat16:
            to.session.mended(BFLOAT16, "NeMo's losses get bfloat16 logits as float32")
            acts = acts.float()
        return original(loss, acts, *args, **kwargs)

    # The one is in NeMo's `numba_utils`, and the others in its `rnnt_pytorch`.
    to.session.wrap(module, "is_numba_cuda_fp16_supported", fp16_supported)
    for name in ("RNNTLossNumba", "MultiblankRNNTLossNumba", "TDTLossNumba"):
        to.session.wrap(module, f"{name}.forward", forward)
