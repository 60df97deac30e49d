"""How torch, NeMo and Numbast see this machine, read from their files without importing them."""

from __future__ import annotations

import os
from typing import Iterator

from .._core.files import dotted, expand, numbers, read_text
from .._core.findings import Finding, Install
from .._core.installers import with_install
from .._cuda.attachment import Decision
from .._cuda.discovery import inventory as cuda
from .._cuda.discovery.target import BINDING
from .._doctor.context import Context
from . import clang


def torch(context: Context, decision: Decision) -> Iterator[Finding]:
    """torch's CUDA, an nvJitLink that would break its import, and what its extensions need."""
    host, inventory = context.host, decision.facts.inventory
    compilers = cuda.compilers(host, inventory)
    if context.version("nvidia-cuda-nvcc-cu12") and not compilers and not host.which("nvcc"):
        text = (
            "The wheel nvidia-cuda-nvcc-cu12 has libNVVM and ptxas, but no nvcc. Numba needs none."
        )
        yield Finding("note", "no-nvcc", text, fix="for CUDA C++ builds, install NVIDIA's toolkit")
    if not context.version("torch"):
        return
    built = inventory.torch
    kind = f"CUDA {dotted(built)}" if built else "the CPU only"
    yield Finding("ok", "torch", f"torch {context.version('torch')}, built for {kind}")
    if not built:
        return

    linkers = [p for p in inventory.pieces if p.kind == "nvjitlink" and p.version[:1] == built[:1]]
    own = next((piece for piece in linkers if piece.origin == "pip"), None)
    first = next(
        (p for p in linkers if os.path.dirname(p.path) in host.get_paths("LD_LIBRARY_PATH")), None
    )
    if own and first and len(first.version) > 1 and first.version < own.version:
        text = f"{first.name} on LD_LIBRARY_PATH hides torch's {dotted(own.version)}: "
        text += "`import torch` fails with `undefined symbol: __nvJitLink...`."
        fix = f"take {os.path.dirname(first.path)} off LD_LIBRARY_PATH"
        yield Finding("fault", "nvjitlink-shadowed", text, first.path, fix)

    fix = 'eval "$(numba-bootstrap env --build)"'
    for root, version in list(compilers.items())[:1]:
        if version[:1] not in ((), built[:1]):
            text = "torch's extensions will not build: "
            text += f"nvcc is {dotted(version)}, torch {dotted(built)}."
            yield Finding(
                "note", "torch-build", text, root, f"install a CUDA {built[0]} toolkit; {fix}"
            )
        if not host.which("ninja"):
            text = "torch's extensions will not build on demand: ninja is not on PATH."
            yield Finding("note", "torch-build", text, fix="install the package ninja")
    listed = host.get("TORCH_CUDA_ARCH_LIST")
    for gpu in decision.facts.driver.gpus[:1] if numbers(listed) else ():
        if not any(_serves(entry, gpu.capability) for entry in listed.replace(";", " ").split()):
            text = f"TORCH_CUDA_ARCH_LIST={listed} leaves out this GPU, {dotted(gpu.capability)}."
            yield Finding("note", "torch-build", text, fix=fix)


def _serves(entry: str, capability: tuple[int, ...]) -> bool:
    """Machine code runs on later GPUs of its generation; PTX on all later ones."""
    built = numbers(entry)
    return () < built <= capability and ("PTX" in entry or built[0] == capability[0])


def nemo(context: Context, decision: Decision) -> Iterator[Finding]:
    """Why NeMo's own check, which swallows every exception, may say that Numba is not supported."""
    host, target = context.host, decision.facts.target
    source = read_text(host.locate("nemo/core/utils/numba_utils.py"))
    if not source:
        return
    name = f"NeMo {context.version('nemo-toolkit')}".strip()
    kinds = ("nvrtc",) if target.needs_nvrtc else ("cudart", "nvvm")
    pieces = decision.plan.pieces
    runtime = next((pieces[kind].version for kind in kinds if kind in pieces), ())
    why = ""
    if decision.fault or context.error:
        why = "of the fault above"
    elif "in (12, 13)" in source and runtime[:1] not in ((12,), (13,)):
        why = f"it wants CUDA 12 or 13, and the runtime is {dotted(runtime)}"
    elif "is_supported_version" in source and not target.needs_nvrtc and runtime > (11, 7):
        why = "it asks `cuda.is_supported_version()`, whose list ends at CUDA 11"
    if why:
        text = f'{name} will say that Numba is "not supported", because {why}.'
        runs = (
            ""
            if "fault" in why
            else "none is needed for the losses; STRICT_NUMBA_COMPAT_CHECK=0 ends the check"
        )
        yield Finding("note", "nemo-check", text, fix=runs)
    kept = host.environ.get(BINDING) == "1"
    logits = "keeps 16-bit logits" if kept else f"upcasts 16-bit logits, since {BINDING} is not 1"
    yield Finding("ok", "nemo", f"{name} {logits}")


def numbast(context: Context, decision: Decision) -> Iterator[Finding]:
    """What Numbast needs that no import can supply. Plain kernels run without it."""
    host, plan = context.host, decision.plan
    if not context.version("ast-canopy"):
        return
    lacks = []
    if not clang.resource_folder(host):
        text = "Numbast lacks clang's headers: `'__clang_cuda_runtime_wrapper.h' file not found`."
        fix = "install libclang-common-19-dev (Debian, Ubuntu) or clang (conda-forge), 17 or later"
        lacks.append(Finding("note", "numbast", text, fix=fix))
    if not expand(host.root, "usr/include/c++/*/cmath") and not host.which("clang++"):
        text = "Numbast lacks libstdc++'s headers: `'cmath' file not found`."
        lacks.append(Finding("note", "numbast", text, fix="install your distribution's g++"))
    if "nvrtc" not in plan.pieces:
        text = 'Numbast lacks NVRTC: `Failure finding "libnvrtc.so"`.'
        lacks.append(Finding("note", "numbast", text, fix="numba-bootstrap fix"))
    headers = [p for p in decision.facts.inventory.pieces if p.kind == "headers"]
    if not context.version("nvidia-cuda-nvcc-cu12") and not any(
        os.path.isdir(os.path.join(os.path.dirname(piece.path), "crt")) for piece in headers
    ):
        text = "Numbast lacks CUDA's crt headers: `'crt/host_defines.h' file not found`."
        version = next((p.version for p in headers if p.version >= (13, 0)), ())
        install = (
            Install((f"nvidia-cuda-crt=={dotted(version)}.*",), ("cuda-crt",)) if version else None
        )
        lacks.append(
            with_install(
                host, Finding("note", "numbast", text, fix="install a whole toolkit"), install
            )
        )
    hint = "an undefined symbol at link time means that a shim is not in `link=`"
    yield from lacks or [Finding("ok", "numbast", f"Numbast can parse; {hint}")]
