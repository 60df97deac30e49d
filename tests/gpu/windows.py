"""Windows set-ups on the GPU: Windows programs and DLLs, under Wine, on Linux's driver.

python -m tests.gpu.windows prepare        fills the tests' cache; needs a network, but no GPU
python -m tests.gpu.windows [PATTERN]      runs them, and prints a row for each

Without a GPU, the stand-in takes the driver's place, and no value is checked.
"""

import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ..census import survey
from ..support import bridge, cache, standins, wine
from ..support.installs import (
    NEWEST_NUMBA,
    NEWEST_NUMBA_CUDA,
    Install,
    header_wheels,
    toolkit_wheels,
)
from ..support.machine import IMPORT, has_gpu
from ..support.tables import last_error, markdown

RNNT = Path(__file__).parent / "programs/rnnt_kernels.py"
CUDA_PYTHON_12 = ("cuda-python==12.9.0", "cuda-bindings==12.9.0", "pywin32")
CUDA_PYTHON_13 = ("cuda-bindings==13.3.1", "cuda-pathfinder==1.8.1")
TORCH = "12.6"
LAUNCH = """
import json, numpy
from numba import cuda
x = cuda.to_device(numpy.ones(1))
def double(x):
    x[0] *= 2
cuda.jit(double)[1, 1](x)
cuda.synchronize()
print(json.dumps(x.copy_to_host()[0]))
"""
IN_A_WORKER = f"""
import multiprocessing
worker = multiprocessing.get_context("spawn").Process(target=exec, args=({LAUNCH!r}, {{}}))
worker.start()
worker.join()
"""


class SetUp(NamedTuple):
    install: Install
    torch: bool = False  # for CUDA 12.6, imported first
    folder: str = "env"
    starts: bool = False  # also try each way of starting a program

    def __str__(self):
        parts = str(self.install).split(", ")[2:4]
        parts += [f"cuda-python {pin.partition('==')[2][:2]}" for pin in self.install.extra[:1]]
        parts += ["torch"] * self.torch + [f"in {self.folder}"] * (self.folder != "env")
        return ", ".join(parts)


def built_in(numba, toolkits, extra=()):
    return Install("3.11", numba, toolkits, extra=extra, windows=True)


def numba_cuda(toolkits, extra=()):
    return Install("3.11", NEWEST_NUMBA, toolkits, NEWEST_NUMBA_CUDA, extra, windows=True)


SET_UPS = (
    SetUp(built_in("0.58.1", "pip 11.8")),
    SetUp(built_in("0.61.2", "installer 11.8")),
    SetUp(built_in("0.61.2", "conda 12.9"), starts=True),
    SetUp(built_in("0.61.2", "conda 12.9", CUDA_PYTHON_12), starts=True),
    SetUp(built_in("0.61.2", "conda 13.0")),
    SetUp(built_in("0.61.2", "installer 12.9", CUDA_PYTHON_13), folder="José"),
    SetUp(built_in(NEWEST_NUMBA, "installer 13.0")),
    SetUp(built_in(NEWEST_NUMBA, "pip 12.9"), torch=True),
    SetUp(built_in(NEWEST_NUMBA, ""), torch=True, folder="my env"),
    SetUp(Install("3.11", "0.61.2", "conda 11.8", "0.4.0", windows=True)),
    SetUp(numba_cuda("pip 13.0")),
    SetUp(numba_cuda("installer 13.0")),
    SetUp(numba_cuda("conda 12.9"), starts=True),
    SetUp(numba_cuda("pip 12.9"), torch=True),
    SetUp(numba_cuda("pip 12.9"), folder="José"),
    SetUp(numba_cuda("", ("cuda-bindings==12.9.*",)), torch=True),
)


def nemo():
    return cache.wheels("nemo-toolkit==3.0.0")


def wheelhouse():
    """What `fix` installs, for a pip that has no network."""

    wanted = [toolkit_wheels(TORCH)[0], *toolkit_wheels("12.9", linker=True), *header_wheels(TORCH)]

    def build(folder):
        options = ["--no-deps", "--platform", "win_amd64", "--dest", folder]
        for wheel in wanted:
            cache.call(sys.executable, "-m", "pip", "download", *options, wheel)

    return cache.cached(build, "wheelhouse for Windows", *wanted)


def prepare():
    bridge.wine_with_bridge(), nemo(), wheelhouse(), wine.torch(TORCH), cache.wheels("pip")
    for setup in SET_UPS:
        setup.install.get()


class Machine(survey.Machine):
    def __init__(self, real):
        self.real = real

    def run(self, python, *arguments):
        return python.call(*arguments)

    def failures(self, *arguments, **options):
        """Linux's driver refuses to link Windows' cudadevrt.lib, which is no fault of the set-up."""
        failed, log = super().failures(*arguments, **options)
        if self.real and "CUDA_ERROR_INVALID_IMAGE" in failed.get("grid_sync", ""):
            del failed["grid_sync"]
        return failed, log


def build(setup, folder, real):
    """A fresh copy, on a Windows machine of its own."""
    cache.link_tree(setup.install.get().prefix, folder / setup.folder)
    python = setup.install.at(folder / setup.folder)
    if setup.torch:
        cache.link_tree(wine.torch(TORCH), python.site)
    cache.link_tree(cache.wheels("pip"), python.site)
    cache.link_tree(cache.REPO / "numba_bootstrap", python.site / "numba_bootstrap")
    python.variables.update(
        bridge.machine(folder / "machine", "" if real else standins.shared_driver()),
        PYTHONPATH=None,
        NUMBA_CACHE_DIR=wine.dos(folder / "kernels"),
        PIP_NO_INDEX=1,
        PIP_FIND_LINKS=wine.dos(wheelhouse()),
    )
    return python


def run_the_fix(python):
    """Paste what `fix` prints into cmd. Gives the packages."""
    printed = python.cli("fix", "--dry-run", *survey.PATIENT).stdout
    command = re.search(r"(?m)^  (\S.* -m pip install (.*))", printed)
    if command:
        print(wine.batch(command[1], **python.variables).stderr, end="", file=sys.stderr)
    return command[2].strip() if command else ""


def starts(python, line):
    """The result of a kernel under each way of getting the import into a program."""
    scripts = {n: cache.REPO / f"conda-recipe/{n}.bat" for n in ("post-link", "pre-unlink")}
    conda = {**python.variables, "PREFIX": wine.dos(python.prefix)}
    yield "spawn", python.stock(line + IN_A_WORKER)
    yield "run", python.cli("run", "-c", LAUNCH)
    python.cli("enable")
    yield "enable", python.stock(LAUNCH)
    python.cli("disable")
    wine.batch(f'call "{wine.dos(scripts["post-link"])}"', **conda)
    yield "post-link.bat", python.stock(LAUNCH)
    wine.batch(f'call "{wine.dos(scripts["pre-unlink"])}"', **conda)
    assert not list(python.site.glob("numba_bootstrap_autoload*"))


def failed_stages(python, setup):
    """Those of the self-test. The stand-in for torch has no tensors."""
    report = json.loads(python.cli("selftest", "--json", *survey.PATIENT).stdout)
    if not any(s["name"] == "driver" and s["status"] == "passed" for s in report["stages"]):
        return {"selftest": "it found no GPU"}
    return {
        f"selftest, {stage['name']}": stage["detail"]
        for stage in report["stages"]
        if stage["status"] == "failed" and not (setup.torch and stage["name"] == "torch")
    }


def excerpt(result):
    """Some of each stream, since Wine's own messages can fill stderr."""
    return result.stdout[:1500] + result.stderr[-1500:]


def examine(setup, real):
    """What stock gives, what `fix` had to install, and everything that is wrong after that."""
    machine, first = Machine(real), "import torch\n" * setup.torch
    line = IMPORT + first
    rnnt = f"import runpy, sys; sys.argv[1:] = {[str(nemo()), 'check' * real]!r}\n"
    rnnt += f"runpy.run_path({str(RNNT)!r}, run_name='__main__')"
    with cache.scratch() as folder:
        python = build(setup, folder, real)
        stock = python.stock(first + rnnt)
        wrong = machine.failures(python, line)[0]
        names = [name for name in wrong if name in survey.NAMES]
        failed = machine.failures(python, first, names=names)[0]
        worse = [] if "import" in failed else [name for name in wrong if name not in failed]
        installed = []
        while wrong and len(installed) < survey.ROUNDS_OF_FIX and "" not in installed:
            installed.append(run_the_fix(python))
            wrong = machine.failures(python, line)[0]
        wrong.update({f"worse than stock: {name}": "" for name in worse})
        runs = {"NeMo": python.stock(line + rnnt)}
        runs["doctor"] = python.cli("doctor", "--require-gpu", *survey.PATIENT)
        if real:
            wrong.update(failed_stages(python, setup))
        runs.update(
            {"torch last": python.booted(f"import numba.cuda\n{first}{LAUNCH}")} if first else {}
        )
        for name, result in starts(python, line) if setup.starts else ():
            is_right = result.stdout.split() == ["2.0"] if real else result.stdout
            wrong.update({} if is_right else {name: excerpt(result)})
        wrong.update({name: excerpt(r) for name, r in runs.items() if r.returncode})
    said = last_error(stock) if stock.returncode else "right"
    return {"setup": str(setup), "stock": said, "installed": installed, "wrong": wrong}


def main(pattern=""):
    if pattern == "prepare":
        prepare()
        return print(cache.ROOT)

    def report(setup):
        result = examine(setup, has_gpu())
        print(json.dumps(result), file=sys.stderr, flush=True)
        return result

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(report, [s for s in SET_UPS if re.search(pattern, str(s))]))
    rows = [
        [
            r["setup"],
            r["stock"],
            ", ".join(r["wrong"]) or "all right" + ", after `fix`" * bool(r["installed"]),
        ]
        for r in results
    ]
    print(markdown(["set-up", "NeMo's loss, stock", "with the import"], rows))
    return int(any(result["wrong"] for result in results))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
