"""Timing the ladder beside cuBLAS, in one run."""

from __future__ import annotations

import statistics
import time
from typing import Any

from numba import cuda

from . import _cublas, _gemm
from ._compare import agree
from ._kernels import Launch
from ._stages import RUNGS

_ROUNDS, _SLOW_ROUNDS = 15, 3
_BURST_MS, _SLOW_MS = 10.0, 20.0
_REST_SECONDS = 0.05


def measure(name: str, where: str, size: str) -> dict[str, Any]:
    """Check each rung at this size, then time it."""
    m, n, k = map(int, size.split(","))
    needed, free = 2 * (m * k + n * k + m * n), cuda.current_context().get_memory_info()[0]
    if needed > 0.9 * free:
        raise AssertionError(
            f"M,N,K = {size} needs {needed / 1e9:.1f} GB of GPU memory, and {free / 1e9:.1f} GB "
            "is free. Choose a smaller --size."
        )
    skipped = {rung: _gemm.obstacle(rung, (m, n, k)) for rung in RUNGS}
    a, b, c = _gemm.matrices((m, n, k))
    arrays = [cuda.to_device(matrix) for matrix in (a, b, c)]
    launches = {rung: _gemm.prepare(rung, *arrays) for rung in RUNGS if not skipped[rung]}
    cublas = _cublas.prepare(*arrays)
    launches.update({"cuBLAS": cublas} if cublas else {})
    skipped["cuBLAS"] = "" if cublas else "none is installed that starts here"

    rows = slice(None, None, m // 61 | 1)  # an odd step, so that every place in a tile is met
    expected = _gemm.reference(a[rows], b)
    for label, launch in launches.items():
        arrays[2].copy_to_device(c)
        launch()
        try:
            agree(arrays[2].copy_to_host()[rows], expected, _gemm.TOLERANCE)
        except AssertionError as error:
            raise AssertionError(f"{label}: {error}") from None

    speeds = {
        label: [2e-9 * m * n * k / ms for ms in times] for label, times in _race(launches).items()
    }
    results = [_result(label, speeds) for label in speeds]
    results += [{"name": label, "skipped": why} for label, why in skipped.items() if why]
    return {"detail": f"M,N,K = {size}", "bench": {"size": [m, n, k], "results": results}}


def _result(label: str, speeds: dict[str, list[float]]) -> dict[str, Any]:
    median = statistics.median(speeds[label])
    ratio = median / statistics.median(speeds["cuBLAS"]) if "cuBLAS" in speeds else None
    return {
        "name": label,
        "tflops": median,
        "slowest": min(speeds[label]),
        "fastest": max(speeds[label]),
        "of_cublas": ratio,
    }


def _race(launches: dict[str, Launch]) -> dict[str, list[float]]:
    """Milliseconds for each launch. The order reverses from round to round."""
    warm_up = {label: _time(launch, 1) for label, launch in launches.items()}
    times: dict[str, list[float]] = {label: [] for label in launches}
    for lap in range(_ROUNDS):
        for label in list(launches)[:: -1 if lap % 2 else 1]:
            if warm_up[label] < _SLOW_MS or lap < _SLOW_ROUNDS:
                time.sleep(_REST_SECONDS)  # or each would start throttled by the one before it
                count = min(max(round(_BURST_MS / warm_up[label]), 1), 100)
                times[label].append(_time(launches[label], count))
    return times


def _time(launch: Launch, count: int) -> float:
    start, end = cuda.event(), cuda.event()
    launch()  # keeps the GPU busy while Python queues the rest
    start.record()
    for _ in range(count):
        launch()
    end.record()
    end.synchronize()
    return float(cuda.event_elapsed_time(start, end)) / count
