"""`selftest`: compile and run real kernels, and say what was proved."""

from __future__ import annotations

import argparse
import json
import math
import re
import textwrap
from typing import Any

from .._core.host import Host, clean
from .._doctor import record
from .._faults import Level
from .._report import SCHEMA
from ..selftest import _runner
from ..selftest._profile import profile
from ..selftest._stages import COMPILER, FAILED, GPU, PASSED, SIMULATOR, SKIPPED
from . import add_timeout, machine, seconds
from .terminal import mark, progress, say

_LEVELS = {PASSED: Level.OK, SKIPPED: Level.NOTE, FAILED: Level.FAULT}
_PREFIXES = {GPU: "", COMPILER: "compile ", SIMULATOR: "simulate "}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="write one JSON document")
    add("--require-gpu", action="store_true", help="fail where there is no GPU")
    add("--bench", action="store_true", help="time each GEMM beside cuBLAS")
    add("--profile", action="store_true", help="profile each GEMM with ncu, or else nsys")
    add("--size", type=_size, metavar="M,N,K", help="for those two (default: 4096,4096,4096)")
    about = "bench under this many seconds of load a round (default: 2), not in bursts"
    add("--sustained", type=seconds, nargs="?", const=2.0, metavar="SECONDS", help=about)
    machine.add_options(parser)
    add_timeout(parser, 120, "each stage")


def _size(text: str) -> str:
    parts = re.split(r"\s*[,x×]\s*|\s+", clean(text).lower())  # noqa: RUF001
    if len(parts) not in (1, 3) or not all(
        re.fullmatch("0*[1-9][0-9]{0,8}", part) for part in parts
    ):
        raise argparse.ArgumentTypeError(f"{text!r} is not three positive whole numbers, as M,N,K")
    return ",".join(str(int(part)) for part in (parts * 3)[:3])


def run(options: argparse.Namespace) -> int:
    """Run the stages, and print each as it ends."""
    options.bench = options.bench or bool(options.sustained)
    declared = machine.declare(options)
    if declared and (options.bench or options.profile or options.require_gpu):
        options.error("a declared machine is only compiled for: leave out what needs a GPU")
    if options.size and not (options.bench or options.profile):
        options.error("--size needs --bench or --profile")
    size = options.size or "4096,4096,4096"
    stages: list[dict[str, Any]] = []
    extras: dict[str, Any] = {}

    def take(result: dict[str, Any]) -> None:
        extras.update(
            {key: result.pop(key) for key in ("report", "bench", "profile") if key in result}
        )
        stages.append(result)
        progress("")
        if not options.json:
            say(machine.with_flags(options, _stage_text(result)))

    sustained = options.sustained or 0
    runner = _runner.Runner(options.timeout + sustained, progress)
    for result in runner.results(
        [f"bench={size}={sustained}"] if options.bench else [], not declared
    ):
        take(result)
    gpu = not declared and stages[1]["status"] == PASSED
    cuda = gpu and runner.suite.has_gemms
    if options.profile and cuda:
        progress("profile")
        take(profile(Host.current(), size, options.timeout))
    failed = sum(stage["status"] == FAILED for stage in stages)
    unmet = "--require-gpu" if options.require_gpu and not gpu else ""
    if (options.bench or options.profile) and not cuda:
        unmet = unmet or ("--bench" if options.bench else "--profile")
    if gpu and not failed and "report" in extras and not options.target:
        record.store(Host.current(), extras["report"])

    ok = not failed and not unmet
    if options.json:
        document = {"schema": SCHEMA, "ok": ok, "gpu_tested": gpu, "stages": stages, **extras}
        print(json.dumps(document, indent=2))
    else:
        _print_tables(extras)
        names = [declared_gpu.name for declared_gpu in machine.gpus(options)]
        say("\n" + machine.with_flags(options, _verdict(stages, gpu, failed, unmet, names)))
    return 0 if ok else 1


def _stage_text(stage: dict[str, Any]) -> str:
    label = _PREFIXES[stage["where"]] + stage["name"]
    first, _, rest = stage["detail"].partition("\n")
    skipped = "skipped: " if stage["status"] == SKIPPED else ""
    line = f"{mark(_LEVELS[stage['status']])} {label:<25} {skipped}{first}"
    return f"{line}\n{textwrap.indent(rest, '    ')}" if rest else line


def _print_tables(extras: dict[str, Any]) -> None:
    if "bench" in extras:
        say("\nTFLOP/s: the median, the slowest and fastest round, and the share of cuBLAS")
        results = extras["bench"]["results"]
        best = max(result.get("tflops", 0) for result in results)
        for result in results:
            if "skipped" in result:
                say(f"{result['name']:<14} skipped: {result['skipped']}")
                continue
            bar = "█" * math.ceil(32 * result["tflops"] / best)
            share = f"{result['of_cublas']:7.1%}" if result["of_cublas"] else ""
            spread = f"({result['slowest']:.3g} to {result['fastest']:.3g})"
            say(f"{result['name']:<14} {bar:<32} {result['tflops']:6.3g} {spread:<16}{share}")
    if "profile" in extras:
        kernels = extras["profile"]["kernels"]
        columns = [key for key in kernels[0] if key != "name"]
        titles = (key.replace("_percent", " %").replace("_", " ") for key in columns)
        say("\n" + " " * 8 + "".join(f"{title:>16}" for title in titles))
        for kernel in kernels:
            cells = ("n/a" if kernel[key] is None else f"{kernel[key]:.1f}" for key in columns)
            say(f"{kernel['name']:<8}" + "".join(f"{cell:>16}" for cell in cells))


def _verdict(
    stages: list[dict[str, Any]], gpu: bool, failed: int, unmet: str, names: list[str]
) -> str:
    untested = "" if gpu else " No GPU was tested."
    if failed:
        return f"{failed} of {len(stages)} stages failed.{untested} See `numba-bootstrap doctor`."
    if unmet:
        return f"Failed: {unmet} needs {'an NVIDIA' if gpu else 'a'} GPU.{untested}"
    declared = f" for {', '.join(names)}" if names else ""
    return "Passed on the GPU." if gpu else f"Passed: the kernels compile{declared}.{untested}"
