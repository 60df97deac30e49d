"""NVIDIA's numba-cuda-mlir, which stands beside Numba and never imports it."""

from __future__ import annotations

import os
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ..._core.host import Host
from ..._runtime.patches import Patches
from ..discovery import target, traits
from ..discovery.releases import MLIR_OLDEST_CUDA, MLIR_OLDEST_GPU

MODULE = "numba_cuda_mlir.numba_cuda"  # its copy of numba-cuda's driver and search


def installed(host: Host) -> str:
    """Its folder, if it is installed."""
    return host.package(MODULE.replace(".", "/"))


def owns(folder: str) -> bool:
    """Whether this folder is its own."""
    return folder.split(os.sep)[-2:] == MODULE.split(".")


def read(host: Host, folder: str) -> target.Target:
    """What this copy does."""
    return target.read(host, folder, traits.MLIR)._replace(
        package=MODULE,
        config=f"{MODULE}.core.config",
        numba=(),
        oldest_cuda=MLIR_OLDEST_CUDA,
        oldest_gpu=MLIR_OLDEST_GPU,
    )


def to_ptx(
    function: Any, signature: tuple[Any, ...], capability: tuple[Any, ...], link: bool = True
) -> str:
    """Compile without a GPU, for which this target would ask. Unless told not to, it links too."""
    cuda, patches = import_module("numba_cuda_mlir.cuda"), Patches()

    def declared(original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        as_tuple = tuple in (*args, *kwargs.values())
        return capability[:2] if as_tuple else "sm_" + "".join(map(str, capability))

    patches.wrap(import_module("numba_cuda_mlir.tools"), "get_gpu_compute_capability", declared)
    if not link:
        linker = import_module("numba_cuda_mlir.linker").Linker
        patches.set(linker, "complete", lambda self: SimpleNamespace(code=b""))
    try:
        return str(cuda.compile_ptx(function, signature, cc=capability)[0])
    finally:
        patches.undo()
