"""Timing the kernels beside cuBLAS, in one run, with the GPU's queue kept full."""

from __future__ import annotations

import statistics
from typing import Any, Callable, Sequence

from .._core.child import emit
from . import _cublas, _driver, _gemm, _hopper, _timing
from ._compare import agree
from ._environment import capability
from ._kernels import Launch
from ._kernels.target import cuda
from ._stages import GEMMS, TENSOR_GEMMS

_ROUNDS, _LONG_ROUNDS = 15, 3
_BURST_MS, _SLOW_MS = 5.0, 20.0
EARLY = "wgmma, early"


def measure(
    name: str, where: str, size: str, sustained: str = "0", gemms: Sequence[str] = GEMMS
) -> dict[str, Any]:
    """Check each kernel at this size, then time it: in bursts, or under so many seconds of load."""
    m, n, k = map(int, size.split(","))
    needed, free = 2 * (m * k + n * k + m * n), cuda.current_context().get_memory_info()[0]
    if needed > 0.9 * free:
        raise AssertionError(
            f"M,N,K = {size} needs {needed / 1e9:.1f} GB of GPU memory, and {free / 1e9:.1f} GB "
            "is free. Choose a smaller --size."
        )
    seconds = float(sustained)
    skipped = {gemm: _gemm.obstacle(gemm, capability(), (m, n, k)) for gemm in gemms}
    if seconds and any(not skipped[gemm] for gemm in gemms if gemm in TENSOR_GEMMS):
        plain = (gemm for gemm in gemms if gemm not in TENSOR_GEMMS)
        skipped.update(dict.fromkeys(plain, "it is too light a load for --sustained"))
    a, b, c = _gemm.matrices((m, n, k))
    arrays, stream = (cuda.to_device(a), cuda.to_device(b), cuda.to_device(c)), cuda.stream()
    launches = {gemm: _gemm.prepare(gemm, *arrays, stream) for gemm in gemms if not skipped[gemm]}
    if TENSOR_GEMMS[2] in launches:
        launches[TENSOR_GEMMS[2]], early = _hopper.fastest(*arrays, stream, rests=not seconds)
        launches.update({EARLY: early} if early else {})
    cublas = _cublas.prepare(*arrays, stream)
    launches.update({"cuBLAS": cublas} if cublas else {})
    skipped["cuBLAS"] = "" if cublas else "none is installed that starts here"

    rows = slice(None, None, m // 61 | 1)  # an odd step, so that every place in a tile is met
    expected = _gemm.reference(a[rows], b)
    firsts = {}

    def take_result() -> Any:
        """C, which is then filled with NaN again, so that the next result is a new one."""
        stream.synchronize()
        result = arrays[2].copy_to_host()
        arrays[2].copy_to_device(c)
        cuda.synchronize()
        return result

    take_result()  # of the trials
    for label, launch in launches.items():
        emit(progress=f"checking {label}")
        launch()
        result = take_result()
        try:
            agree(result[rows], expected, _gemm.TOLERANCE)
        except AssertionError as error:
            raise AssertionError(f"{label}: {error}") from None
        firsts[label] = result if seconds else None

    def check_round(label: str) -> None:
        result = take_result()
        if label != "cuBLAS":  # which need not give the same bits
            same_bits(label, result, firsts[label])

    times = race(launches, stream, seconds, check_round)
    speeds = {label: [2e-9 * m * n * k / ms for ms in times[label]] for label in times}
    results = [_result(label, speeds) for label in speeds]
    results += [{"name": label, "skipped": why} for label, why in skipped.items() if why]
    bench = {"size": [m, n, k], "sustained": seconds, "results": results}
    return {"detail": f"M,N,K = {size}", "bench": bench}


def same_bits(label: str, result: Any, first: Any) -> None:
    """Each of our kernels adds in a fixed order, so any difference is the GPU's."""
    changed = int((result.view("uint16") != first.view("uint16")).sum())
    if changed:
        raise AssertionError(
            f"{label}: {changed} of {result.size} values differ from its first result. "
            "This GPU computes wrongly under load: check its cooling, its power and its clocks."
        )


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


def race(
    launches: dict[str, Launch], stream: Any, seconds: float, check: Callable[[str], None]
) -> dict[str, list[float]]:
    """Milliseconds for each launch, in each round.

    Under load, `check` is handed the label after each round.
    """
    once = {
        label: _timing.milliseconds(_driver.recorded(launch, 2, stream), 1, stream) / 2
        for label, launch in launches.items()
    }
    counts = {label: _timing.launches_in(_BURST_MS, ms) for label, ms in once.items()}
    bursts = {label: _driver.recorded(launches[label], counts[label], stream) for label in launches}
    times: dict[str, list[float]] = {label: [] for label in launches}
    for lap, label in _timing.by_turns(launches, _LONG_ROUNDS if seconds else _ROUNDS):
        emit(progress=f"round {lap + 1}, {label}")
        burst, count = bursts[label], counts[label]
        if seconds:  # the first half brings the clocks and the power to where they stay
            repeats = max(round(500 * seconds / (count * once[label])), 1)
            times[label].append(_timing.milliseconds(burst, repeats, stream) / (repeats * count))
            check(label)
        elif once[label] < _SLOW_MS or lap < _LONG_ROUNDS:
            _timing.rest(_BURST_MS)
            times[label].append(_timing.milliseconds(burst, 1, stream) / count)
    return times
