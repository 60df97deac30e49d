"""`--profile`: hardware counters from the newest `ncu`, or else kernel times from `nsys`."""

from __future__ import annotations

import csv
import os
import re
import subprocess
import tempfile
import time
from typing import Any, Sequence

from .._core import child
from .._core.host import Host
from .._core.versions import dotted
from .._cuda.checks.profiler import no_counters, too_old
from .._cuda.discovery import profilers
from .._faults.neighbours import NO_COUNTERS
from ._stages import FAILED, GPU, PASSED

# Our name for a counter, ncu's, and the factor from its base unit to ours.
_METRICS = (
    ("microseconds", "gpu__time_duration.sum", 1e-3),
    ("tensor_cores_percent", "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", 1),
    ("occupancy_percent", "sm__warps_active.avg.pct_of_peak_sustained_active", 1),
    ("memory_gb_per_s", "dram__bytes.sum.per_second", 1e-9),
    ("l2_hits_percent", "lts__t_sector_hit_rate.pct", 1),
)


def profile(host: Host, size: str, seconds: float) -> dict[str, Any]:
    """The result of the stage. It fails where neither profiler gives figures."""
    start = time.perf_counter()
    program = child.command("selftest._worker", GPU, f"launch={size}")
    result: dict[str, Any] = {"name": "profile", "where": GPU, "status": FAILED}
    lines = []
    for name, read in (("ncu", _ncu), ("nsys", _nsys)):
        found = profilers.find(host, name)
        newest = max(found, key=lambda tool: tool.version, default=None)
        if newest is None:
            lines.append(f"{name} is not installed.")
            continue
        label = f"{name} {dotted(newest.version)} ({newest.path})"
        kernels, output = read(newest.path, program, seconds)
        if kernels:
            result.update(status=PASSED, profile={"tool": name, "kernels": kernels})
            lines.insert(0, label)
            break
        errors = [line for line in output.splitlines() if re.search("(?i)error|failed", line)]
        lines.append(f"{label} profiled nothing: {(errors or ['no reason given'])[0].strip()}")
        if NO_COUNTERS.search(output):
            lines += no_counters(host).details()
        elif name == "ncu":
            lines += map(str, too_old(host, found))
    return {**result, "detail": "\n".join(lines), "seconds": round(time.perf_counter() - start, 2)}


def _output(arguments: Sequence[str], seconds: float) -> str:
    try:
        done = subprocess.run(arguments, capture_output=True, timeout=seconds, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"error: {error}"
    return (done.stdout + done.stderr).decode("utf-8", "replace")


def _rows(output: str, column: str) -> list[tuple[str, dict[str, str]]]:
    """The rows of the CSV table within a tool's output, each with the kernel in its `column`."""
    lines = output.splitlines()
    header = next(
        (i for i, line in enumerate(lines) if column in next(csv.reader([line]), ())), len(lines)
    )
    rows = (
        (re.search("gemm_([a-z]+)", row[column] or ""), row)
        for row in csv.DictReader(lines[header:])
    )
    return [(match[1], row) for match, row in rows if match]


def _number(text: str | None, factor: float) -> float | None:
    try:
        return float((text or "").replace(",", "")) * factor
    except ValueError:
        return None


def _ncu(path: str, program: list[str], seconds: float) -> tuple[list[dict[str, Any]], str]:
    options = [
        "--clock-control", "none",  # the GPU's settings are not ours to change
        "--target-processes", "all", "--kernel-name", "regex:gemm_",
        "--metrics", ",".join(metric for _, metric, _ in _METRICS),
        "--csv", "--page", "raw", "--print-units", "base",
    ]  # fmt: skip
    output = _output([path, *options, *program], seconds)
    return [
        {"name": name, **{key: _number(row.get(metric), unit) for key, metric, unit in _METRICS}}
        for name, row in _rows(output, "Kernel Name")
    ], output


def _nsys(path: str, program: list[str], seconds: float) -> tuple[list[dict[str, Any]], str]:
    with tempfile.TemporaryDirectory() as folder:
        report = os.path.join(folder, "gemm.nsys-rep")
        output = _output([path, "profile", "--trace=cuda", "--output", report, *program], seconds)
        table = _output(
            [path, "stats", "--report=cuda_gpu_kern_sum", "--format=csv", report], seconds
        )
    return [
        {"name": name, "microseconds": _number(row.get("Avg (ns)"), 1e-3)}
        for name, row in _rows(table, "Name")
    ], output + table
