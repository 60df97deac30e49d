"""The stages by name. The parent process reads this, and must not import Numba."""

from __future__ import annotations

from typing import NamedTuple

GPU, COMPILER, SIMULATOR = "gpu", "compiler", "simulator"  # where a stage runs
PASSED, SKIPPED, FAILED = "passed", "skipped", "failed"

BASICS = ("libdevice maths", "shared memory", "atomics", "min and max")
RUNGS = ("naive GEMM", "tiled GEMM", "mma.sync GEMM", "wgmma GEMM")
ROCM = ("ROCm maths", "ROCm naive GEMM", "ROCm tiled GEMM")

# Each stage's function, by name: most of these modules import a target that another backend lacks.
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


class Suite(NamedTuple):
    """One backend's stages."""

    device: str  # opens the GPU
    kernels: tuple[str, ...]  # can at least be compiled without one
    gpu_only: tuple[str, ...] = ()
    portable: tuple[str, ...] = ()  # the simulator can run these
    has_gemms: bool = False  # for --bench and --profile


SUITES = {
    "cuda": Suite(
        "driver",
        ("libNVVM", *BASICS, *RUNGS, "CUDA C++", "Numbast"),
        gpu_only=("torch",),
        portable=(*BASICS, *RUNGS[:2]),
        has_gemms=True,
    ),
    "rocm": Suite("ROCm device", ROCM),
}


class Skip(Exception):
    """This stage cannot run here, for the reason given."""
