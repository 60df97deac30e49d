"""One set-up: a program with the import, `fix --yes`, the program again, and what `explain` said."""

import os
import re
import time

from numba_bootstrap._explain.cases import find_cases

from ..census import setups
from ..support import cache, standins
from ..support.machine import IMPORT, Python
from ..support.programs import on_target

# It is not the program of `doctor`'s trial. With no driver, it only compiles.
PROGRAM = """
import math, os, numpy as np
from numba import cuda

@cuda.jit(device=True)
def clipped(value):
    return min(value, 4.0)

@cuda.jit
def kernel(x, total):
    i = cuda.grid(1)
    if i < x.size:
        cuda.atomic.add(total, 0, clipped(math.exp(x[i])))

x = np.ones(8, "float32")
if "LD_LIBRARY_PATH" in os.environ:
    total = cuda.to_device(x[:1])
    kernel[1, 32](cuda.to_device(x), total)
    total.copy_to_host()
else:
    numba_bootstrap.compile_for(kernel, (x, x), "A100")
"""


def _machine(setup):
    folders = [os.path.dirname(cache.tool("uv"))] * (setup.installer == "uv")
    driver = setup.driver and standins.shared_driver(setup.driver, cc=tuple(setup.gpu))
    return {
        "PATH": os.pathsep.join([*folders, "/usr/bin", "/bin"]),
        "LD_LIBRARY_PATH": driver or None,
    }


def _log(setup, python):
    """Empty if the program works."""
    program = IMPORT + on_target(PROGRAM, setup.package)
    result = python.call("-X", "faulthandler", "-c", program, **_machine(setup))
    return result.stderr if result.returncode else ""


def failure(setup):
    with cache.scratch() as folder:
        return _log(setup, setups.build(folder / "env", setup, setup.pins))


def _versions(python):
    names = (
        record.name[: -len(".dist-info")].split("-") for record in python.site.glob("*.dist-info")
    )
    return {name.lower().replace("_", "-"): version for name, version in names}


def cure(setup, log):
    """What happens in an environment that `fix` may change, as data for JSON."""
    with cache.scratch() as folder:
        python = Python(setups.build(folder / "env", setup, []).prefix)
        for pin in setup.pins:
            cache.link_tree(setups.layer(pin, setup.python), python.site)
        with (python.prefix / "pyvenv.cfg").open("a") as settings:
            settings.write("uv = 1\n" * (setup.installer == "uv"))
        log = log and _log(setup, python)  # some fail only while their packages are symbolic links
        before, start = _versions(python), time.monotonic()
        options = ("fix", "--yes", "--timeout", "120")
        fixed = python.cli(*options, TMPDIR=folder, **_machine(setup))
        seconds, after = time.monotonic() - start, _versions(python)
        changed = {
            n: [before.get(n), after.get(n)]
            for n in {*before, *after}
            if before.get(n) != after.get(n)
        }
        return {
            "log": log,
            "left": _log(setup, python) if changed else log,
            "changed": changed,
            "said": fixed.stdout + fixed.stderr * ("Traceback" in fixed.stderr),
            "status": fixed.returncode,
            "seconds": round(seconds),
        }


def blamed(result):
    """The one package that `explain` names first."""
    return next((name for case in find_cases([result["log"]]) for name in case.packages), "")


def problems(result):
    found = []
    if result["left"] and not result["log"]:
        found.append("it worked, and `fix` has broken it")
    elif result["left"]:
        says_why = result["status"] and re.search("Tried |No install", result["said"])
        found.append("it still fails" if says_why else "it still fails, and `fix` does not say so")
    elif result["log"] and blamed(result) not in result["changed"]:
        found.append(f"`explain` names {blamed(result) or 'nothing'}")
    return found
