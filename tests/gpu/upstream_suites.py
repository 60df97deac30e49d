"""Each target's own test suite, whole, under `numba-bootstrap run`. Prints what fails.

python -m tests.gpu.upstream_suites [TARGET]
"""

import json
import os
import sys
import textwrap
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from . import targets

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
# Two tests take half of the GPU's memory and more, as managed memory; they are not for a shared run.
print(json.dumps(sorted({name for name in names if "subscribe" not in name})))
"""
_RUN = """
import faulthandler, json, sys, unittest
for name in sys.argv[1:]:
    faulthandler.dump_traceback_later(90, exit=True)
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = result.errors + result.failures
    outcome = "failed" if problems else "skipped" if result.skipped else "passed"
    print("\\nOUTCOME", json.dumps([name, outcome, problems[0][1][-1500:] if problems else ""]), flush=True)
"""


def run(target, program, *arguments):
    # `run` starts a fresh interpreter, so the built-in target is asked for in a way that children inherit.
    path = [targets.package("helpers"), *([targets.no_redirect()] if target == "built-in" else [])]
    command = ["-m", "numba_bootstrap", "run", "-c", program, *arguments]
    return targets.run("numba-cuda", *command, path=path, OMP_NUM_THREADS=1)


def outcomes(target, names):
    """Each test's outcome and message. One that kills its process has failed, and the rest go on."""
    found = {}
    while len(found) < len(names):
        rest = [name for name in names if name not in found]
        result = run(target, _RUN, *rest)
        lines = [
            json.loads(text[8:])
            for text in result.stdout.splitlines()
            if text.startswith("OUTCOME ")
        ]
        found.update({name: outcome for name, *outcome in lines})
        found.update({name: ["failed", result.stderr[-1500:]] for name in rest[len(lines) :][:1]})
    return found


def main(*wanted):
    if targets.why_not():
        sys.exit(targets.why_not())
    for target in wanted or targets.TARGETS[:2]:
        names, workers, found = run(target, _LIST).value, os.cpu_count(), {}
        with ThreadPoolExecutor(workers) as pool:
            for part in pool.map(
                outcomes, [target] * workers, (names[i::workers] for i in range(workers))
            ):
                found.update(part)
        print(target, dict(Counter(outcome for outcome, _ in found.values())), flush=True)
        for name, (outcome, message) in sorted(found.items()):
            if outcome == "failed":
                print(f"{name}\n{textwrap.indent(message.strip(), '    ')}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
