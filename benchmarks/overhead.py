"""What the package costs, as ratios measured in one run of fresh interpreters.

    python benchmarks/overhead.py [ROUNDS]

Run it with the interpreter to measure, in which the package can be imported. Each figure is a ratio
of medians, and the two sides take turns.
"""

from __future__ import annotations

import compileall
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from importlib.util import find_spec
from typing import Callable

# Times our own code from inside: the import, each callback and the plan. Subtracting two whole
# runs would lose a few milliseconds in the noise of several hundred. What stock Numba loads too,
# a module or the driver, is not our cost, though our code may be the first to ask for it. A full
# garbage collection walks all of Numba's objects, in whatever code is running, so it is set apart.
_OURS = """
import gc, sys, time
stocks = set(sys.argv[1:])
start = time.perf_counter()
import numba_bootstrap
spent = [time.perf_counter() - start, 0]
from numba_bootstrap._runtime import attachment, calls, session as _session
running, since = [False], [0]

def lap():
    now = time.perf_counter()
    spent[1] += now - since[0] if running[-1] else 0
    since[0] = now

def count(owner, name, is_ours):
    function = getattr(owner, name)
    def timed(*args, **kwargs):
        lap()
        running.append(is_ours(*args[:2]))
        try:
            return function(*args, **kwargs)
        finally:
            lap()
            running.pop()
    setattr(owner, name, timed)

count(_session.Session, "guard", lambda *args: True)
count(attachment.Attachment, "_attempt", lambda *args: True)
count(attachment.Attachment, "_settle", lambda *args: True)
count(calls.Original, "__call__", lambda *args: False)
import ctypes
count(ctypes.CDLL, "__init__", lambda _, name: running[-1] and "libcuda." not in str(name))
importing = sys.modules["_frozen_importlib"]
count(importing, "_find_and_load", lambda name, _: running[-1] and name not in stocks)

starts, stops = [], []

def collecting(phase, info):
    if info["generation"] == 2:
        lap()
        (starts if phase == "start" else stops).append(spent[1])

gc.callbacks.append(collecting)
import numba.cuda
_session.current().attached["numba.cuda"].plan()
collected = sum(stops) - sum(starts)
print(spent[0], sum(spent) - collected, sum(spent), gc.get_stats()[2]["collections"])
"""
_STOCK = """
import gc, time
start = time.perf_counter()
import numba.cuda
print(time.perf_counter() - start, gc.get_stats()[2]["collections"])
"""
_MODULES = "import sys, numba.cuda; print(*sys.modules)"
# Stock Numba may not compile at all, so both sides import us, and one undoes it before the timing.
_LAUNCH = """
import timeit, warnings
import numba_bootstrap
from numba import cuda
warnings.simplefilter("ignore")
if cuda.is_available():
    kernel, x = cuda.jit(lambda x: None)[1, 1], cuda.device_array(1)
    kernel(x)
    {}
    print(min(timeit.repeat(lambda: kernel(x), number=300, repeat=40)) / 300)
"""
# Starts workers with and without the import's part in it, by turns.
_WORKERS = """
import multiprocessing, statistics, time
import numba_bootstrap
times = [], []
for lap in range(2 * {}):
    (numba_bootstrap.install, numba_bootstrap.uninstall)[lap % 2]()
    worker = multiprocessing.get_context("spawn").Process()
    start = time.perf_counter()
    worker.start()
    worker.join()
    times[lap % 2].append(time.perf_counter() - start)
print(*map(statistics.median, times))
"""


def printed(code: str, *arguments: str) -> list[float]:
    """The numbers that a fresh interpreter prints."""
    return list(map(float, subprocess.check_output([*PYTHON, "-c", code, *arguments]).split()))


def wall(*arguments: str) -> list[float]:
    """How long a whole process takes."""
    start = time.perf_counter()
    subprocess.run(arguments, capture_output=True, check=False)
    return [time.perf_counter() - start]


def medians(rounds: int, *sides: Callable[[], list[float]]) -> list[float]:
    """The median of each number that the sides give, after one round of warm-up."""
    laps = [[number for side in sides for number in side()] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*laps)]


def show(what: str, ours: float, baseline: str, theirs: float) -> None:
    """Print one ratio."""
    print(f"{what}: {ours * 1e3:.3g} ms, {ours / theirs:.1%} of {baseline} ({theirs * 1e3:.4g} ms)")


def launch(rounds: int) -> list[float]:
    """The time of a launch, patched and unpatched; nothing where there is no GPU."""
    patched, undone = _LAUNCH.format("pass"), _LAUNCH.format("numba_bootstrap.uninstall()")
    return medians(rounds, lambda: printed(patched), lambda: printed(undone))


def autoload(rounds: int) -> None:
    """Start-up in two bare virtual environments, where a .pth file weighs the most."""
    from numba_bootstrap._cli.autoload import _FILES, _NAME

    with tempfile.TemporaryDirectory() as folder:
        pythons = []
        for name in ("with", "bare"):
            prefix = os.path.join(folder, name)
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
            paths = sysconfig.get_paths(vars={"base": prefix, "platbase": prefix})
            pythons.append(os.path.join(paths["scripts"], "python"))
            if name == "with":
                for ending, content in _FILES.items():
                    with open(os.path.join(paths["purelib"], _NAME + ending), "w") as file:
                        file.write(content)
        on, off = medians(
            rounds, lambda: wall(pythons[0], "-c", "pass"), lambda: wall(pythons[1], "-c", "pass")
        )
    show("autoload adds", on - off, "python -c pass", off)


def main(rounds: int) -> None:
    """Measure everything."""
    spec = find_spec("numba_bootstrap")
    package = os.path.dirname(spec.origin or "") if spec else ""
    compileall.compile_dir(package, quiet=1)  # as pip does
    modules = subprocess.check_output([*PYTHON, "-c", _MODULES], text=True).split()
    bare, everything, with_collections, collections, stock, stock_collections = medians(
        rounds, lambda: printed(_OURS, *modules), lambda: printed(_STOCK)
    )
    show("import numba_bootstrap", bare, "import numba.cuda", stock)
    show("with patches, discovery and the plan", everything, "import numba.cuda", stock)
    show("and any full garbage collection in them", with_collections, "import numba.cuda", stock)
    print(f"full garbage collections in the process: {collections:g}; stock: {stock_collections:g}")
    launches = launch(max(rounds // 5, 1))
    if launches:
        show("a launch", launches[0], "one with the patches undone", launches[1])
    doctor, sysinfo = medians(
        max(rounds // 5, 1),
        lambda: wall(*PYTHON, "-m", "numba_bootstrap", "doctor"),
        lambda: wall(*PYTHON, "-m", "numba", "-s"),
    )
    show("doctor", doctor, "numba -s", sysinfo)
    covered, plain = printed(_WORKERS.format(10 * rounds))
    show("a worker's start", covered, "one without the import", plain)
    autoload(20 * rounds)


PYTHON = [sys.executable, "-S"] if sys.flags.no_site else [sys.executable]

if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
