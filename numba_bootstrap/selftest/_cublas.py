"""cuBLAS through ctypes, from the toolkit or wheels that discovery found."""

from __future__ import annotations

import ctypes
import os
from typing import Any

from .._core.files import expand
from .._cuda.discovery.kinds import Kind
from .._cuda.link import libraries
from ._driver import handle, pointer
from ._environment import current_plan
from ._kernels import Array, Launch
from ._kernels.target import cuda

_WORKSPACE_BYTES = 32 << 20  # what NVIDIA advises for Hopper
_FLOAT16, _SUM_IN_FLOAT32, _DEFAULT_ALGORITHM = 2, 68, -1


def prepare(a: Array, b: Array, c: Array, stream: Any) -> Launch | None:
    """A function that computes C = A @ B.T; None where no cuBLAS is installed that starts."""
    plan = current_plan()
    piece = plan.pieces.get(Kind.CUBLAS)
    if piece is None:
        return None
    library = ctypes.c_void_p()
    try:
        for helper in expand(os.path.dirname(piece.path), "libcublasLt.so.*")[:1]:
            ctypes.CDLL(helper)
        cublas = libraries.load(plan, piece)
    except OSError:
        return None
    if cublas.cublasCreate_v2(ctypes.byref(library)) != 0:
        return None
    workspace = cuda.device_array(_WORKSPACE_BYTES, "uint8")
    a_at, b_at, c_at, space = (ctypes.c_void_p(pointer(array)) for array in (a, b, c, workspace))
    cublas.cublasSetStream_v2(library, handle(stream))
    cublas.cublasSetWorkspace_v2(library, space, ctypes.c_size_t(_WORKSPACE_BYTES))
    (m, k), n = a.shape, b.shape[0]
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    # cuBLAS stores by columns, so it sees the transposes, and computes C.T = B @ A.T.
    args = (
        library, 1, 0, n, m, k,
        ctypes.byref(one), b_at, _FLOAT16, k, a_at, _FLOAT16, k,
        ctypes.byref(zero), c_at, _FLOAT16, n, _SUM_IN_FLOAT32, _DEFAULT_ALGORITHM,
    )  # fmt: skip

    def launch(keep: object = workspace) -> None:
        result = cublas.cublasGemmEx(*args)
        if result != 0:
            raise RuntimeError(f"cublasGemmEx gives error {result}")

    return launch
