"""Upstream's next release may refactor any name that a repair uses."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from numba_bootstrap import _backends
from numba_bootstrap._runtime.repair import backends_repairs

from .. import upstream
from ..mutations import subjects, trial
from ..support import cache
from ..support.machine import Python

SEED = os.environ.get("BOOTSTRAP_TEST_SEED", "0")
# These repair Python's own module, or act only where a program fails, on Windows, after an install,
# on Python 3.14, with JAX, or in an old release.
NOT_IN_A_SET_UP = {
    *["workers", "explanations", "ansi-paths", "redirector"],
    *["inner-annotations", "long-tuples", "complex-division", "jax-arrays"],
    *["shuffle-mode", "debug-tables", "cpp-headers", "binding-enums", "allocator"],
    # No registry has the ROCm on which numba-hip works stock, to tell a sound refactor by.
    *(
        repair.code
        for repair in backends_repairs("rocm")
        if repair.code.startswith(("hip", "comgr"))
    ),
}
EACH = pytest.mark.parametrize("subject", subjects.SUBJECTS, ids=lambda s: s.__name__)


def assert_survives(mutants):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(map(str, mutants), pool.map(trial.judge, mutants)))
    assert {name: result for name, result in results.items() if result[1]} == {}
    assert any(outcome != trial.BREAKS_STOCK for outcome, _ in results.values())


# Numba 0.61's are slow, and CI has two of them below.
@pytest.mark.parametrize(
    "subject", [s for s in subjects.SUBJECTS if s != subjects.numba_0_61], ids=lambda s: s.__name__
)
def test_the_first_refactor_that_works_stock(subject):
    results = map(trial.judge, trial.mutants(subject, SEED))
    outcome, problem = next(result for result in results if result[0] != trial.BREAKS_STOCK)
    assert problem == "", outcome


@pytest.mark.full
@EACH
def test_all_refactors(subject):
    assert_survives(trial.mutants(subject, SEED))


def test_the_refactors_that_broke_0_2_0():
    wanted = {
        subjects.numba_0_61: ("add_keyword ensure_initialized", "add_key get_cuda_paths"),
        subjects.numba_cuda: (
            "rename _Linker",
            "rename _env_path_tuple",
            "add_keyword get_libdevice",
        ),
    }
    assert_survives(
        [
            trial.Mutant(subject, text.split()[1], getattr(trial.refactors, text.split()[0]), False)
            for subject, texts in wanted.items()
            for text in texts
        ]
    )


def test_every_repair_is_at_work_in_some_set_up():
    """So that a new one cannot be left out."""
    at_work = {
        code
        for subject in subjects.SUBJECTS
        for name in trial.subject_of(subject).needy
        for code in trial.baseline(subject, name, cache.REPO)
    }
    codes = {repair.code for repair in _backends.repairs(*_backends.BACKENDS)}
    assert codes - at_work == NOT_IN_A_SET_UP


def test_the_check_of_upstream_names_a_repair_that_has_changed_state(numba_cuda, tmp_path):
    expected, program = (
        json.loads(upstream.TABLE.read_text())["numba-cuda"],
        upstream.TARGETS["numba-cuda"][1],
    )
    assert upstream.differences(expected, upstream.states(numba_cuda, program)) == []
    trial.build(
        trial.Mutant(subjects.numba_cuda, "_Kernel", trial.refactors.rename, True), tmp_path, True
    )
    changed = Python(numba_cuda.prefix, PYTHONPATH=f"{cache.REPO}:{tmp_path}")
    assert upstream.differences(expected, upstream.states(changed, program)) == [
        "lto-off was not needed, and is incompatible: numba.cuda.dispatcher has no _Kernel.__init__"
    ]
