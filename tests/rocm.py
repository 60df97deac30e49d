"""python -m tests.rocm (versions | uses | suite) prints a table of docs/rocm.md.

Kernels are compiled by real ROCms, and run on the stand-ins of tests/support/amd.
"""

import json
import os
import re
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from .census import survey
from .support import amd, cache, installs
from .support.machine import IMPORT
from .support.tables import markdown

NUMBAS = (amd.HIP.numba, installs.NEWEST_NUMBA)
KERNEL = """
import math, warnings, numpy as np
from numba import float32, hip
warnings.filterwarnings("ignore", "Grid size|Host array")

@hip.jit
def kernel(x, out):
    shared, i = hip.shared.array(64, float32), hip.threadIdx.x
    shared[i] = max(math.sin(x[hip.grid(1)]), float32(-0.5))
    hip.syncthreads()
    out[hip.grid(1)] = shared[63 - i]

x, out = np.arange(128, dtype="f"), hip.device_array(128, "f")
kernel[2, 64](x, out)
expected = np.maximum(np.sin(x), -0.5).reshape(2, 64)[:, ::-1].ravel()
np.testing.assert_allclose(out.copy_to_host(), expected, atol=1e-6)
"""


def gist(error):
    """The first line that says something, without its paths."""
    lines = [line.strip() for line in error.splitlines() if line.strip()]
    text = " ".join(lines[:2] if "pipeline" in lines[0] else lines[:1])
    return re.sub(r"\S*/|Failed in \w+ mode pipeline \(.*?\) |0x\w+", "", text)[:110]


def _outcome(result):
    """What is said of a run: the gist of its error, as far as its first colon or full stop."""
    errors = re.findall(r"(?m)^\S*?\w*Error: (.*)", result.stderr) or ["it crashes"]
    said = re.split(r"[:.] ", gist(errors[-1]))[0].replace("'b'", "").replace("''", "")
    return f"fails: `{said}`" if result.returncode else "right"


def _rows(rocm):
    with cache.scratch() as root:
        for numba in NUMBAS:
            python, cells = amd.hip_on(numba), []
            for program in (KERNEL, IMPORT + KERNEL):
                gpus = defaultdict(list)
                for gpu in amd.GPUS:
                    result = python.call("-c", program, **rocm.machine(root, gpu))
                    gpus[_outcome(result).replace(gpu, "the GPU")].append(gpu)
                each = (f"{', '.join(some)}: {said}" for said, some in gpus.items())
                cells.append("; ".join(each) if len(gpus) > 1 else next(iter(gpus)))
            yield [rocm, numba, *cells]


def versions():
    """Each ROCm of the registries, on two Numbas and five GPUs."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = [row for each in pool.map(lambda r: list(_rows(r)), amd.ROCMS) for row in each]
    return markdown(["ROCm", "Numba", "stock", "with the import"], rows)


def use_outcomes(python, machine, names=survey.NAMES):
    """The error of each of the census's uses on numba.hip; "" for a pass."""
    start = f"{IMPORT}from numba import hip; hip.pose_as_cuda()\nimport runpy\n"
    start += f"runpy.run_path({str(survey.USES)!r}, run_name='__main__')"

    class Machine(survey.Machine):
        def run(self, python, *arguments):
            return python.call(*arguments, **machine)

    return Machine(real=True).outcomes(python, ["-c", start], "all", names)[0]


def _by_error(errors):
    groups = defaultdict(list)
    for name, error in errors.items():
        groups[error and gist(error)].append(name)
    rows = [[len(groups.pop("", ())), "pass", ""]]
    rows += [[len(names), f"`{error}`", ", ".join(names)] for error, names in groups.items()]
    return markdown(["count", "outcome", "which"], rows)


def uses():
    """The census's uses on numba.hip, with the import."""
    with cache.scratch() as root:
        machine = amd.CONDA.machine(root)
        return "\n\n".join(_by_error(use_outcomes(amd.hip_on(n), machine)) for n in NUMBAS)


# Each test gets a process, so that a crash or the time limit is put down to it alone.
_ONE_FILE = """
import json, os, signal, sys, unittest
for test in (t for case in unittest.defaultTestLoader.loadTestsFromName(sys.argv[1]) for t in case):
    if os.fork() == 0:
        signal.alarm(30)
        result = unittest.TestResult()
        unittest.TestSuite([test]).run(result)
        said = [f"skipped: {why}" for _, why in result.skipped]
        for _, log in result.errors + result.failures:
            said += [line for line in log.splitlines()[1:] if line[:1].strip()]
        print("\\nRESULT", json.dumps([test.id(), [*said, ""][0]]), flush=True)
        os._exit(0)
    if status := os.wait()[1]:
        why = "over 30 s" if status == signal.SIGALRM else "it crashes"
        print("\\nRESULT", json.dumps([test.id(), why]), flush=True)
"""


def suite_outcomes(machine, files="*/test_*.py"):
    """The error of each of numba.roc's own tests; "" for a pass."""
    python = installs.ROC.get()

    def run(file):
        module = ".".join(file.relative_to(python.site).with_suffix("").parts)
        result = python.cli("run", "-c", _ONE_FILE, module, **machine)
        assert result.returncode == 0, result.output
        return map(json.loads, re.findall(r"(?m)^RESULT (.*)", result.stdout))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(run, sorted((python.site / "numba/roc/tests").glob(files)))
    return {name.split(".test_", 1)[1]: error for each in found for name, error in each}


def suite():
    """numba.roc's own tests, with the import."""
    with cache.scratch() as root:
        return _by_error(suite_outcomes(amd.with_hsa(root)))


if __name__ == "__main__":
    print({"versions": versions, "uses": uses, "suite": suite}[sys.argv[1]]())
