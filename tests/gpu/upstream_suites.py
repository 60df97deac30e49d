"""Each target's own test suite, with the import and with the least change that lets stock run.

python -m tests.gpu.upstream_suites [SAMPLE_SIZE]
"""

import json
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor

from ..support.tables import markdown
from . import targets

# Stock numba-cuda compiles nothing on a NumPy without `row_stack`. The built-in target needs no change.
LEAST_CHANGE = {
    "numba-cuda": "import numpy; numpy.row_stack = lambda arrays: numpy.vstack(arrays)",
    "built-in": "",
}

_LIST = """
import importlib, json, pkgutil, unittest
names = []
for group in ("cudapy", "cudadrv", "nocuda"):
    package = importlib.import_module("numba.cuda.tests." + group)
    for module in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        if ".test_" in module.name[len(package.__name__):]:
            try:
                suites = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module.name))
            except BaseException:
                continue
            names += [t.id() for suite in suites for t in suite if t.id().startswith(module.name)]
print(json.dumps(sorted(set(names))))
"""
_RUN = """
import json, sys, unittest
for name in sys.argv[1:]:
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = result.errors + result.failures
    outcome = "failed" if problems else "skipped" if result.skipped else "passed"
    print("\\nOUTCOME", json.dumps([name, outcome, problems[0][1][-400:] if problems else ""]), flush=True)
"""


def outcomes(target, line, names):
    """Each test's outcome and message. One that kills its process has failed, and the rest go on."""
    found = {}
    while len(found) < len(names):
        rest = [name for name in names if name not in found]
        result = targets.run(
            target, "-c", line + _RUN, *rest, path=[targets.package("helpers")], OMP_NUM_THREADS=1
        )
        lines = [
            json.loads(text[8:])
            for text in result.stdout.splitlines()
            if text.startswith("OUTCOME ")
        ]
        found.update({name: outcome for name, *outcome in lines})
        found.update({name: ["failed", result.stderr[-400:]] for name in rest[len(lines) :][:1]})
    return found


def compare(target, size):
    listed = targets.run(
        target, "-c", LEAST_CHANGE[target] + _LIST, path=[targets.package("helpers")]
    ).value
    sample = sorted(random.Random(0).sample(listed, size))
    workers = os.cpu_count()
    jobs = [
        (line, sample[i::workers])
        for line in (LEAST_CHANGE[target], "import numba_bootstrap")
        for i in range(workers)
    ]
    stock, booted = {}, {}
    with ThreadPoolExecutor(workers) as pool:
        for i, found in enumerate(pool.map(lambda job: outcomes(target, *job), jobs)):
            (stock if i < workers else booted).update(found)
    broken = [name for name in sample if booted[name][0] == "failed" != stock[name][0]]
    for name in broken:
        print(f"new failure: {name}\n{booted[name][1]}", file=sys.stderr)
    passed = [sum(outcome == "passed" for outcome, _ in run.values()) for run in (stock, booted)]
    failed = [sum(outcome == "failed" for outcome, _ in run.values()) for run in (stock, booted)]
    return [
        target,
        f"{size} of {len(listed)}",
        "{} / {}".format(*passed),
        "{} / {}".format(*failed),
        len(broken),
    ]


def main(size=520):
    if targets.why_not():
        sys.exit(targets.why_not())
    print(
        markdown(
            ["target", "tests", "pass: stock / import", "fail: stock / import", "new failures"], []
        )
    )
    broken = 0
    for target in LEAST_CHANGE:
        row = compare(target, int(size))
        print(markdown(row, []).splitlines()[0], flush=True)
        broken += row[-1]
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
