"""What compiling CUDA C++ needs, as torch's extensions do. Numba needs none of it."""

from typing import Iterator

from ..._core.versions import Version, dotted, numbers
from ..._faults import Finding
from ..._faults.neighbours import TORCH_BUILD
from ..._faults.toolkit import NO_NVCC
from ..._runtime.backend import Context
from ..discovery.inventory import compilers


def check(context: Context) -> Iterator[Finding]:
    """nvcc, ninja and the list of architectures."""
    host, facts = context.host, context.report.plan.facts
    found, torch = compilers(facts), facts.torch
    if context.version("nvidia-cuda-nvcc-cu12") and not found and not host.which("nvcc"):
        yield NO_NVCC.seen()
    if not torch:
        return
    for root, version in list(found.items())[:1]:
        if version[:1] not in ((), torch[:1]):
            text = f"torch's extensions will not build: nvcc is {dotted(version)}, "
            fix = f"install a CUDA {torch[0]} toolkit; {TORCH_BUILD.fix}"
            yield TORCH_BUILD.seen(f"{text}torch {dotted(torch)}.", root, fix=fix)
        if not host.which("ninja"):
            text = "torch's extensions will not build on demand: ninja is not on PATH."
            yield TORCH_BUILD.seen(text, fix="install the package ninja")
    listed = host.get("TORCH_CUDA_ARCH_LIST")
    if facts.driver.gpus and numbers(listed):
        gpu = facts.driver.gpus[0]
        if not any(_serves(entry, gpu.capability) for entry in listed.replace(";", " ").split()):
            text = f"TORCH_CUDA_ARCH_LIST={listed} leaves out this GPU, {dotted(gpu.capability)}."
            yield TORCH_BUILD.seen(text)


def _serves(entry: str, capability: Version) -> bool:
    """Machine code runs on later GPUs of its generation; PTX on all later ones."""
    built = numbers(entry)
    return () < built <= capability and ("PTX" in entry or built[0] == capability[0])
