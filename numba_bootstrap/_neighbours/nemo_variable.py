"""Hides the binding variable that the import has set from NeMo, which would keep 16-bit logits."""

from typing import Any

from .._core.files import read_text
from .._runtime.attachment import Attachment
from .._runtime.calls import Original
from .._runtime.repair import Repair
from .nemo_precision import BFLOAT16, BINDING, is_ours


def _reads_our_variable(to: Attachment) -> bool:
    return is_ours() and BINDING in read_text(to.loaded(".").__file__)


REPAIR = Repair(BFLOAT16, needed=_reads_our_variable)


@REPAIR.wraps(".", "is_numba_cuda_fp16_supported")
def _hide_our_variable(to: Attachment, original: Original, return_reason: bool) -> Any:
    if not is_ours():
        return original()
    to.applied(REPAIR, f"NeMo does not see the {BINDING} that the import has set")
    reason = f"Set {BINDING}=1 yourself to keep fp16; numba_bootstrap's setting does not count."
    return (False, reason) if return_reason else False
