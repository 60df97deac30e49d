"""Links grid-wide barriers without cudadevrt, where that is missing or too new for the linker."""

from __future__ import annotations

import os
from typing import Any

from ..._core.findings import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..attachment import Cuda
from ..discovery.kinds import Kind
from ..discovery.layouts import FILES
from ..plan.choice import refused_cudadevrt

NO_CUDADEVRT = Fault("grid-barrier", fixed_by=FixedBy.IMPORT,
    cause="`this_grid().sync()` needs the library cudadevrt, which is missing or newer than the "
    "linker. NVIDIA's wheels have it only from CUDA 12.9.",
    fix="links the barrier without that library",
    errors=("libcudadevrt.a not found", "cudadevrt.lib not found",
            "bad input:...libcudadevrt.a", "bad input:...cudadevrt.lib"))  # fmt: skip

REPAIR = Repair(NO_CUDADEVRT)
REPAIRS = (REPAIR,)
REPAIR.reads(".cudadrv.driver", "*.add_ptx")

_NAMES = FILES[Kind.CUDADEVRT].linux + FILES[Kind.CUDADEVRT].windows

# The two functions that Numba calls. They count arrivals in the workspace that the driver gives to
# each launch. Its address (envreg 1 and 2) and the counter's offset (4) are compiled into every C++
# program with such a barrier, so they cannot change. The driver's own barrier, which cudadevrt
# calls, has one counter for all kernels: those that run at the same time release each other.
_PTX = b"""
.version 6.0
.target sm_60
.address_size 64

.visible .func (.param .b64 result) cudaCGGetIntrinsicHandle(.param .b32 scope)
{
    .reg .b32 high, low;
    .reg .b64 workspace;
    mov.b32 high, %envreg1;
    mov.b32 low, %envreg2;
    mov.b64 workspace, {low, high};
    st.param.b64 [result], workspace;
    ret;
}

.visible .func (.param .b32 result) cudaCGSynchronize(.param .b64 handle, .param .b32 flags)
{
    .reg .b32 x, y, z, place, blocks, step, before, now;
    .reg .b64 workspace;
    .reg .pred is_other, is_first, is_closed;
    barrier.sync 0;

    // The first thread speaks for its block.
    mov.u32 x, %tid.x;  mov.u32 y, %tid.y;  mov.u32 z, %tid.z;
    lop3.b32 place, x, y, z, 0xfe;
    setp.ne.u32 is_other, place, 0;
    @is_other bra LEAVE;

    // Each block adds 1, and the first adds what makes the sum 2**31.
    mov.u32 x, %nctaid.x;  mov.u32 y, %nctaid.y;  mov.u32 z, %nctaid.z;
    mul.lo.u32 blocks, x, y;
    mul.lo.u32 blocks, blocks, z;
    sub.u32 step, 0x80000001, blocks;
    mov.u32 x, %ctaid.x;  mov.u32 y, %ctaid.y;  mov.u32 z, %ctaid.z;
    lop3.b32 place, x, y, z, 0xfe;
    setp.eq.u32 is_first, place, 0;
    selp.u32 step, step, 1, is_first;
    ld.param.b64 workspace, [handle];
    membar.gl;
    atom.add.u32 before, [workspace + 4], step;

    // So the top bit flips as the last block arrives.
WAIT:
    ld.volatile.u32 now, [workspace + 4];
    xor.b32 now, now, before;
    setp.ge.s32 is_closed, now, 0;
    @is_closed bra WAIT;
    membar.gl;

LEAVE:
    barrier.sync 0;
    st.param.b32 [result], 0;
    ret;
}
"""


def _is_unusable(cuda: Cuda, path: str) -> bool:
    """Known beforehand, since some linkers say nothing until they have all their input."""
    if not os.path.exists(path):
        return True
    decision = cuda.decision()
    refused = decision and refused_cudadevrt(decision.facts, decision.plan)
    return bool(refused and refused.path == path)


@REPAIR.wraps(".cudadrv.driver", "*.add_file")
def _add_barrier(cuda: Cuda, original: Original, self: Any, path: Any) -> Any:
    if os.path.basename(str(path)) not in _NAMES or not _is_unusable(cuda, path):
        return original()
    self.add_ptx(_PTX, "grid_barrier.ptx")
    cuda.applied(REPAIR, "grid-wide barriers are linked without cudadevrt")
    return None
