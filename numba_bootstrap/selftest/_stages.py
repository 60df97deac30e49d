"""The stages by name, and where each is. The parent reads this, and must not import Numba."""

from __future__ import annotations

BASICS = ("libdevice maths", "shared memory", "atomics", "min and max")
RUNGS = ("naive GEMM", "tiled GEMM", "mma.sync GEMM", "wgmma GEMM")
LINKED = ("CUDA C++", "Numbast")
PORTABLE = (*BASICS, *RUNGS[:2])  # the simulator can run these
ROCM = ("ROCm maths", "ROCm naive GEMM", "ROCm tiled GEMM")

STAGES = {
    "environment": "._environment:describe",
    "driver": "._environment:start_driver",
    "libNVVM": "._basics:compile_with_libdevice",
    **dict.fromkeys(BASICS, "._basics:check"),
    **dict.fromkeys(RUNGS, "._gemm:check"),
    "CUDA C++": "._linked:cuda_cxx",
    "Numbast": "._linked:numbast",
    "torch": "._torch:shares_memory",
    "ROCm device": "._rocm:find_device",
    **dict.fromkeys(ROCM, "._rocm:check"),
    "bench": "._bench:measure",
    "launch": "._gemm:launch_once",
}


class Skip(Exception):
    """This stage cannot run here, for the reason given."""
