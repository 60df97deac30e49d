"""The self-test's parent process: it sends stages to children, and outlives their crashes.

The stages are split into lanes, each a process. All import and compile at once, but they take turns
on the GPU, where each needs half a gigabyte.
"""

from __future__ import annotations

import contextlib
import os
import time
from typing import Any, Callable, Dict, Generator, Iterator, NamedTuple, Sequence

from .. import _backends
from .._core import child
from .._core.host import Host
from .._cuda.discovery.traits import HAS_SIMULATOR
from ._stages import COMPILER, FAILED, GPU, PASSED, SIMULATOR, SUITES, TARGET, WAIT, Suite

Result = Dict[str, Any]


class Lane(NamedTuple):
    """Stages for one process, and the prefix that their names get."""

    where: str
    stages: Sequence[str]
    environ: dict[str, str]
    prefix: str = ""

    def start(self, stages: Sequence[str]) -> child.Child:
        """A process for these of its stages, which waits for its turn."""
        simulated = {"NUMBA_ENABLE_CUDASIM": "1" if self.where == SIMULATOR else "0"}
        command = child.command("selftest._worker", self.where, WAIT, *stages)
        return child.Child(command, {**simulated, **self.environ})


class Runner:
    """Runs the self-test. `progress` is told what is being waited for, several times a second."""

    def __init__(self, seconds: float, progress: Callable[[str], None]) -> None:
        self._seconds = seconds
        self._progress = progress
        self._host = Host.current()
        self.suite: Suite = SUITES[_backends.chosen(self._host)]

    def results(self, more: Sequence[str] = (), use_gpu: bool = True) -> Iterator[Result]:
        """Every stage of the self-test, and then `more` of its GEMMs on the GPU."""
        suite, backend = self.suite, _backends.for_host(self._host)
        main, *further = backend.targets(self._host)
        first = {TARGET: main.module}
        others = {f"{target.tag} ": {TARGET: target.module} for target in further if suite.further}
        lanes = [Lane(GPU, stages, first) for stages in suite.lanes]
        lanes[0] = Lane(
            GPU, ["environment", *([suite.device, *suite.lanes[0]] if use_gpu else [])], first
        )
        lanes += [Lane(GPU, suite.further, others[tag], tag) for tag in others]
        lanes += [Lane(GPU, more, first)] if more and suite.has_gemms else []
        at_once = bool(backend.probe_driver(self._host)) and (os.cpu_count() or 1) >= 4
        with contextlib.closing(self._run(lanes if use_gpu else lanes[:1], at_once)) as on_gpu:
            for result in on_gpu:
                yield result
                if result["name"] == suite.device and result["status"] != PASSED:
                    break
            else:
                if use_gpu:
                    return
        # A driver that has just crashed or hung must not get another chance to.
        lost = (
            {"NUMBA_CUDA_DRIVER": "0", "NUMBA_HSA_DRIVER": "0"} if result["seconds"] is None else {}
        )
        lanes = [Lane(COMPILER, suite.kernels, {**first, **lost})]
        lanes += [Lane(COMPILER, suite.further, {**others[tag], **lost}, tag) for tag in others]
        if suite.portable and main.has(HAS_SIMULATOR):
            lanes.append(Lane(SIMULATOR, suite.portable, {**first, **lost}))
        yield from self._run(lanes, at_once=True)

    def _run(self, lanes: list[Lane], at_once: bool) -> Generator[Result, None, None]:
        """The results, each as it ends. After a crash, a fresh process takes over the rest."""
        with contextlib.ExitStack() as stack:
            waiting = [stack.enter_context(lane.start(lane.stages)) for lane in lanes if at_once]
            for lane in lanes:
                pending, started = list(lane.stages), waiting.pop(0) if waiting else None
                while pending:
                    with started or lane.start(pending) as worker:
                        started = None
                        worker.go()
                        spoiled = False
                        while pending and not spoiled:
                            name = lane.prefix + pending.pop(0).partition("=")[0]
                            result = self._await(worker, name)
                            spoiled = result.pop("spoiled", False)
                            yield {"name": name, "where": lane.where, **result}

    def _await(self, worker: child.Child, name: str) -> Result:
        start, event = time.monotonic(), {"progress": ""}

        def tick() -> None:
            self._progress(f"{name:<25} {time.monotonic() - start:.0f} s  {event['progress']}")

        try:
            while "progress" in event:
                event = worker.next(self._seconds, tick)
        except child.Lost as reason:
            detail = f"{event['gpu']}: {reason}" if "gpu" in event else str(reason)
            return {"status": FAILED, "detail": detail, "seconds": None, "spoiled": True}
        return event
