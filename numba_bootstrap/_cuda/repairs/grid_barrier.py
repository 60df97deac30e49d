"""Gives `this_grid().sync()` a barrier that holds, and links it even without cudadevrt.

Numba calls cudadevrt, which calls the driver's barrier. That has one counter for all kernels, so
those that run at the same time release each other. Ours goes into the kernel in place of the call.
cudadevrt is still linked where it can be, since the user's own linked code may need it.
"""

import os
from typing import Any

from ..._faults import Fault, FixedBy
from ..._faults.settings import needed_repair
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import facts, traits
from ..discovery.kinds import Kind
from ..discovery.layouts import FILES
from ..loaded_target import Cuda
from ..plan.choice import refused_cudadevrt

SHARED_COUNTER = Fault(facts.BARRIER, fixed_by=FixedBy.IMPORT,
    cause="Kernels that call `this_grid().sync()` hang or give wrong values when they run at the "
    "same time, in several streams: the driver's barrier has one counter for them all.",
    fix="gives each launch a counter of its own, also in a kernel that was cached without that",
)  # fmt: skip
NO_CUDADEVRT = Fault(f"{facts.BARRIER}/no-cudadevrt", fixed_by=FixedBy.IMPORT,
    cause="`this_grid().sync()` needs the library cudadevrt, which is missing or newer than the "
    "linker. NVIDIA's wheels have it only from CUDA 12.9.",
    fix="links the barrier without that library",
    errors=("libcudadevrt.a not found", "cudadevrt.lib not found",
            "bad input:...libcudadevrt.a", "bad input:...cudadevrt.lib"))  # fmt: skip
IN_KERNELS = Repair(SHARED_COUNTER)
IN_CACHES = Repair(SHARED_COUNTER)
LINKING = Repair(NO_CUDADEVRT)
LINKING.reads(".cudadrv.driver", "*.add_ptx")

_NAMES = FILES[Kind.CUDADEVRT].linux + FILES[Kind.CUDADEVRT].windows
_DRIVERS_BARRIER = "cudaCGSynchronize"
# It counts arrivals in the workspace that the driver gives to each launch. That address (envreg 1
# and 2) and the counter's offset (4) are compiled into every C++ program with such a barrier, so
# they cannot change. `$0` is its result. One `lop3` in place of the two `or`s would crash the
# assembler of CUDA 12 and 13, for a Volta or Turing GPU.
_BARRIER = """{
    .reg .b32 x, y, z, place, blocks, step, before, now;
    .reg .b64 workspace;
    .reg .pred is_other, is_first, is_closed;
    barrier.sync 0;

    // The first thread speaks for its block.
    mov.u32 x, %tid.x;  mov.u32 y, %tid.y;  mov.u32 z, %tid.z;
    or.b32 place, x, y;  or.b32 place, place, z;
    setp.ne.u32 is_other, place, 0;
    @is_other bra LEAVE;

    // Each block adds 1, and the first adds what makes the sum 2**31.
    mov.u32 x, %nctaid.x;  mov.u32 y, %nctaid.y;  mov.u32 z, %nctaid.z;
    mul.lo.u32 blocks, x, y;
    mul.lo.u32 blocks, blocks, z;
    sub.u32 step, 0x80000001, blocks;
    mov.u32 x, %ctaid.x;  mov.u32 y, %ctaid.y;  mov.u32 z, %ctaid.z;
    or.b32 place, x, y;  or.b32 place, place, z;
    setp.eq.u32 is_first, place, 0;
    selp.u32 step, step, 1, is_first;
    mov.b32 x, %envreg1;  mov.b32 y, %envreg2;
    mov.b64 workspace, {y, x};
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
    mov.u32 $0, 0;
}"""
# The two functions of cudadevrt's that Numba knows. Our barrier needs no handle.
_LIBRARY = f"""
.version 6.0
.target sm_60
.address_size 64

.visible .func (.param .b64 result) cudaCGGetIntrinsicHandle(.param .b32 scope)
{{
    st.param.b64 [result], 1;
    ret;
}}

.visible .func (.param .b32 result) cudaCGSynchronize(.param .b64 handle, .param .b32 flags)
{{
    .reg .b32 status;
    {_BARRIER.replace("$0", "status")}
    st.param.b32 [result], status;
    ret;
}}
""".encode()


def _barrier(cuda: Cuda) -> Any:
    barrier = cuda.target.barrier(_BARRIER)
    cuda.applied(IN_KERNELS, "grid-wide barriers have a counter for each launch")
    return barrier


@IN_KERNELS.wraps(traits.DECLARES_BARRIER)
def _declare(cuda: Cuda, original: Original) -> Any:
    return _barrier(cuda)


@IN_KERNELS.wraps(traits.LOWERS_BARRIER)
def _lower(cuda: Cuda, original: Original, lower: Any, target: Any) -> None:
    lower.metadata["use_cooperative"] = True
    lower.store_var(target, _barrier(cuda))


@IN_CACHES.wraps(traits.READS_CACHE)
def _miss_if_drivers(cuda: Cuda, original: Original) -> Any:
    """Numba then compiles the kernel again, and stores it under the same key."""
    kernel = original()
    sources = [] if kernel is None else cuda.target.cached_sources(kernel)
    return None if any(_DRIVERS_BARRIER in source for source in sources) else kernel


@IN_CACHES.wraps(traits.WRITES_CACHE)
def _leave_out(cuda: Cuda, original: Original, cres: Any) -> Any:
    """This cache forgets that a kernel needs a cooperative launch, and so its workspace."""
    return original() and not cres.metadata.get("use_cooperative")


def _is_unusable(cuda: Cuda, path: str) -> bool:
    """Known beforehand, since some linkers say nothing until they have all their input."""
    if not os.path.exists(path):
        return True
    refused = refused_cudadevrt(cuda.plan())
    return bool(refused and refused.path == path)


@LINKING.wraps(".cudadrv.driver", "*.add_file")
def _add_library(cuda: Cuda, original: Original, self: Any, path: Any) -> Any:
    if os.path.basename(str(path)) not in _NAMES:
        return original()
    if _is_unusable(cuda, path):
        self.add_ptx(_LIBRARY, "grid_barrier.ptx")
        cuda.applied(LINKING, "grid-wide barriers are linked without cudadevrt")
        return None
    if why := cuda.session.incompatible.get(LINKING.code):  # no error would ever show this
        cuda.session.record([needed_repair(LINKING.code, why)])
    return original()
