"""Who has said an error. The same words mean something else from another library."""

from __future__ import annotations

import re

from .._faults import Fault, driver, neighbours, packages, program, rocm, toolkit
from . import statuses, tracebacks
from .catalogue import FAULTS
from .page import Page

# Each of these has an assembler of its own, whose limit is not the driver's.
_ASSEMBLERS = {
    "ptxcompiler|cubinlinker|MVCLinker|nvPTXCompiler": "ptxcompiler",
    "(?i:nvjitlink)": "nvJitLink",
    "triton|ptxasexited|/xla/|jaxlib|nvcc|\\.cu[:(.]": "the program ptxas",
}
_DRIVER_SPEAKS = re.compile("cuLinkAdd|cuModuleLoad|UNSUPPORTED_PTX_VERSION")
_HIP = re.compile("hipError|HipAPIError|HIPerror|numba/hip/")
# cudart's spelling, torch's, and the traces of a compiled program.
_NOT_NUMBA = re.compile(
    r"cudaError[A-Z]|CUDA(?:runtime)?[Ee]rror:[a-z]|\.(?:cu|cuh|cpp|cc|hpp|c|rs|jl|go)[:(][0-9]"
    r"|what\(\):|terminatecalled"
)
_SIMULATOR = re.compile(
    "cuda/simulator|cuda\\.simulator|ENABLE_CUDASIM'?]?[=:]'?(?:1|True)|FakeCUDA"
)
_SKEW = (packages.OUT_OF_STEP, packages.OUTGROWN, packages.CHANGED_CALL)
_BY_STATUS = {fault for _, fault in statuses.STATUSES.values()} | {driver.NEW_STATUS}


def assembler(page: Page, start: int, end: int) -> str:
    """The one that has refused some PTX as too new, if that is not the driver."""
    is_ptxas = "version" in page.text[start:end].lower() and ";" in page.text[start:end]
    if not is_ptxas or _DRIVER_SPEAKS.search(page.around(start, end, 250)):
        return ""
    above = page.text[max(start - 700, 0) : end + 200]
    return next((name for words, name in _ASSEMBLERS.items() if re.search(words, above)), "")


def meant(page: Page, fault: Fault, start: int, end: int) -> Fault:
    """The fault that these words mean here, where they would usually mean the one that is given."""
    if fault is FAULTS["ptx-version"] and (name := assembler(page, start, end)):
        return FAULTS["lto-off"] if name == "nvJitLink" else toolkit.OLD_ASSEMBLER
    if fault in _BY_STATUS or fault is neighbours.NO_KERNEL_IMAGE:
        is_hips = _HIP.search(page.around(start, end, 60)) and fault is not program.OUT_OF_MEMORY
        return rocm.HIP_REFUSES if is_hips else fault
    if fault is rocm.HIP_REFUSES and re.search("(?i)outofmemory", page.around(start, end, 60)):
        return program.OUT_OF_MEMORY
    if fault in _SKEW and _SIMULATOR.search(page.around(start, end)):
        is_of_target = re.search(r"numba\.cuda|FakeCUDA", page.around(start, end, 80))
        return program.IN_SIMULATOR if is_of_target else fault
    return fault


def outsider(page: Page, start: int, end: int) -> str:
    """The package or program in which an error arose, if Numba has no part in it."""
    if package := tracebacks.foreign(page, start):
        return package
    has_numba = re.search("(?i)numba|Calltocu", page.around(start, end))
    return (
        "another library"
        if not has_numba and _NOT_NUMBA.search(page.around(start, end, 200))
        else ""
    )
