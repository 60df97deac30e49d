"""One set-up: a sample of its release's tests with the import, and what becomes of each failure."""

import ast
import random
import re
from pathlib import Path

from ..census import setups, survey
from ..support import cache
from ..support.machine import Python
from . import other_gpu

SUITE = Path(__file__).with_name("suite.py")
OUR_GPU = "9.0"  # `fix` must serve it beside the one that is drawn
# These take half of the GPU's memory and more, as managed memory.
_FILLS_THE_GPU = "subscribe"


def sample(setup, seed, count):
    """Names of tests, which are read from the release's source. numba-cuda-mlir ships none."""
    if "mlir" in setup.package:
        return survey.NAMES
    wheel = setups.layer(f"{setup.package}=={setup.version}", setup.baseline.python)
    root = wheel if setup.package == "numba" else wheel / "numba_cuda"
    names = {
        ".".join((*file.relative_to(root).with_suffix("").parts, case.name, test.name))
        for file in (root / "numba/cuda/tests").glob("*/test_*.py")
        for case in ast.parse(file.read_bytes()).body
        if isinstance(case, ast.ClassDef)
        for test in case.body
        if isinstance(test, ast.FunctionDef) and test.name.startswith("test")
    }
    listed = sorted(name for name in names if _FILLS_THE_GPU not in name)
    return sorted(random.Random(f"{seed} {setup}").sample(listed, min(count, len(listed))))


def outcomes(machine, python, names, with_import=True, gpu=""):
    """Each test's error; "" for a pass, and None for a skip."""
    program = survey.USES if python.variables["CENSUS_MLIR"] else SUITE
    start = f"import runpy\nrunpy.run_path({str(program)!r}, run_name='__main__')"
    if gpu:
        hook = f"import tests.judge.other_gpu as hook; hook.also_compile_for({gpu!r})"
        start = f"{hook}\n{start}"
    # `run` gives the import to the tests' own child processes too.
    command = [*["-m", "numba_bootstrap", "run"] * with_import, "-c", start]
    errors = machine.outcomes(python, command, "all", names)[0]
    return {name: errors.get(name, errors.get("import")) for name in names}


def _failed(errors):
    return {name: error for name, error in errors.items() if error}


def _passed(errors):
    return [name for name, error in errors.items() if error == ""]


def with_other_gpu(machine, python, names, gpu):
    """As `outcomes`, with each kernel compiled for that GPU as well."""
    errors = outcomes(machine, python, names, gpu=gpu)
    # Of two toolkits, a process takes the one for its own GPU, and `compile_for` names the other.
    pins = {n: re.search(r"set (\w+_TOOLKIT)=(\S+),", e) for n, e in _failed(errors).items()}
    if pin := next(filter(None, pins.values()), None):
        pinned = Python(python.prefix, **python.variables, **{pin[1]: pin[2]})
        errors.update(outcomes(machine, pinned, [n for n in pins if pins[n]], gpu=gpu))
    unmarked = [name for name, error in _failed(errors).items() if other_gpu.MARK not in error]
    for name in _passed(outcomes(machine, python, unmarked)):
        # A test may count compiles. Only a crash is then the other GPU's.
        is_crash = errors[name].startswith("crashed")
        errors[name] = f"{other_gpu.MARK} {gpu}: {errors[name]}" if is_crash else ""
    return errors


def hear(setup, machine, seed, count):
    """What happens, as data for JSON."""
    with cache.scratch() as folder:
        python = setups.build(folder / "here", setup, setup.pins)
        ours = with_other_gpu(machine, python, sample(setup, seed, count), setup.gpu)
        failed = _failed(ours)
        here = [name for name, error in failed.items() if other_gpu.MARK not in error]
        worse = _passed(outcomes(machine, python, here, with_import=False))
        # Stock's own faults on this driver must not excuse a test, and nor must ours.
        baseline = setups.build(folder / "baseline", setup.baseline, setup.baseline.pins)
        sound = _passed(outcomes(machine, baseline, failed))
        rest = [name for name in failed if name not in sound]
        sound += _passed(outcomes(machine, baseline, rest, with_import=False))
        result = {"setup": setup, "passed": len(_passed(ours)), "failed": failed, "worse": worse}
        result.update(sound=sound, fixes=[], left={name: failed[name] for name in sound})
        for wanted, fixed in fixes(machine, setup, python, folder) if sound else ():
            result["fixes"].append(wanted)
            if isinstance(fixed, Exception):
                return {**result, type(fixed).__name__: fixed.args}
            result["left"] = _failed(with_other_gpu(machine, fixed, result["left"], setup.gpu))
            if not result["left"]:
                break
    return result


def fixes(machine, setup, python, folder):
    """Each install that `fix` asks for, with the environment after it, or why there is none."""
    pins, tried = setup.pins, []
    while len(tried) < survey.ROUNDS_OF_FIX:
        wanted = survey.fix_of(machine, python, "--gpu", f"{OUR_GPU},{setup.gpu or OUR_GPU}")
        if not wanted or wanted in tried:
            return
        tried.append(wanted)
        try:
            pins = setups.resolve(setup.python, wanted, pins)
        except (setups.NotPrepared, setups.NoWheels) as error:
            yield wanted, error
            return
        python = setups.build(folder / str(len(tried)), setup, pins)
        yield wanted, python
