"""Faults of ROCm and Hygon's DTK."""

from . import Fault, FixedBy, Level, Results

MISSING_DEPENDENCY = Fault("missing-dependency", level=Level.WARNING,
    cause="A library needs another that is not installed.",
    fix="install what it names, from the release that it was built for",
    errors=("librocm_sysdeps...cannot open shared object file",))
KFD_MISSING = Fault("kfd-missing",
    cause="A GPU is here, but /dev/kfd is not.",
    fix="load the GPU's kernel driver; give a container /dev/kfd and /dev/dri",
    errors=("HSA_STATUS_ERROR_OUT_OF_RESOURCES",))
KFD_PERMISSION = Fault("kfd-permission",
    cause="You may not read and write /dev/kfd.",
    fix="sudo usermod -aG render,video $USER, and log in again",
    errors=("Unable to open /dev/kfd read-write",))
ROCM_IN_WSL = Fault("rocm-wsl", level=Level.NOTE,
    cause="In WSL, ROCm reaches the GPU through /dev/dxg. `rocminfo` tells whether it finds one.",
    fix="if it does not, install ROCm as AMD's guide for WSL says; with librocdxg and a ROCm "
    "before 7.13, set HSA_ENABLE_DXG_DETECTION=1",
    errors=("hsa_init Failed, possibly no supported GPU devices",))
HIP_MISMATCH = Fault("rocm-mismatch", results=Results.UNKNOWN,
    cause="ROCm, its clang and numba-hip's bindings are not of one release.",
    fix="install this ROCm's own libclang, or set NUMBA_HIP_LIBCLANG_FILE to it",
    errors=("AssertionError: BC",))
NO_TARGET = Fault("no-rocm-target", fixed_by=FixedBy.FIX,
    cause="This Numba has neither numba.roc nor numba.hip.",
    fix="install numba==0.53.1, the last with numba.roc, on Python 3.8 or 3.9",
    errors=("This Numba has neither numba.roc nor numba.hip",))
PART_MISSING = Fault("rocm-missing",
    cause="A part of ROCm is not installed.",
    fix="install ROCm or DTK, or set ROCM_PATH to where it is",
    errors=("HSA driver library cannot be found",))
LLVM_TOO_OLD = Fault("llvm-too-old",
    cause="LLVM is older than the device bitcode.",
    fix="install the bitcode's LLVM and lld")
