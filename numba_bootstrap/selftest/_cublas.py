"""cuBLAS through ctypes, from the toolkit or wheels that discovery found."""

from __future__ import annotations

import ctypes
import os

from .._core.files import expand
from .._core.host import Host
from .._cuda import libraries
from .._cuda.discovery.kinds import Kind
from .._doctor import status
from .._runtime import session
from ._kernels import Array, Launch
from ._kernels.host import pointer

_FLOAT16, _SUM_IN_FLOAT32, _DEFAULT_ALGORITHM = 2, 68, -1


def prepare(a: Array, b: Array, c: Array) -> Launch | None:
    """A function that computes C = A @ B.T; None where no cuBLAS is installed that starts."""
    plan = status.describe(session.current(), Host.current()).decision.plan
    piece = plan.pieces.get(Kind.CUBLAS)
    if piece is None:
        return None
    handle = ctypes.c_void_p()
    try:
        for helper in expand(os.path.dirname(piece.path), "libcublasLt.so.*")[:1]:
            ctypes.CDLL(helper)
        cublas = libraries.load(plan, piece)
    except OSError:
        return None
    if cublas.cublasCreate_v2(ctypes.byref(handle)) != 0:
        return None
    (m, k), n = a.shape, b.shape[0]
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    # cuBLAS stores by columns, so it sees the transposes, and computes C.T = B @ A.T.
    args = (
        handle, 1, 0, n, m, k,
        ctypes.byref(one), pointer(b), _FLOAT16, k, pointer(a), _FLOAT16, k,
        ctypes.byref(zero), pointer(c), _FLOAT16, n, _SUM_IN_FLOAT32, _DEFAULT_ALGORITHM,
    )  # fmt: skip

    def launch() -> None:
        result = cublas.cublasGemmEx(*args)
        if result != 0:
            raise RuntimeError(f"cublasGemmEx gives error {result}")

    return launch
