"""Two threads that race over first imports. One is held inside a module until the other waits."""

import pytest

from numba_bootstrap._runtime.autoload import AUTOLOAD_SOURCE

from ...support.programs import RACE
from ..trees import RELEASED, RELEASES, sample

LINES = {
    "stock": "",
    "a worker, or autoload": f"exec({AUTOLOAD_SOURCE!r}, {{}})",
    **{
        f"the autoload file of {release}": (RELEASED / release / "numba_bootstrap_autoload.pth").read_text()
        for release in RELEASES
    },
}  # fmt: skip
SPAWNER = "joblib.externals.loky.backend.spawn"
# What the import may wait for: a module that it repairs, or one that it needs on some machine.
HELD = (SPAWNER, "multiprocessing.spawn", "__future__", "re", "typing", "logging")


@pytest.fixture
def race(python, tmp_path):
    spawner = tmp_path.joinpath(*SPAWNER.split(".")).with_suffix(".py")
    spawner.parent.mkdir(parents=True)
    spawner.write_text("def get_preparation_data(name): return {}")
    (tmp_path / "numba").mkdir()
    (tmp_path / "numba/__init__.py").touch()

    def run(line, held, second="import numba", then="print(1)", **variables):
        program = (
            f"{line}\nHELD, FIRST, SECOND = {held!r}, 'import {held}', {second!r}\n{RACE}{then}"
        )
        return python("-S", "-c", program, **variables)

    return run


@pytest.mark.parametrize("backend", ["cuda", "rocm"])
@pytest.mark.parametrize("held", sample(HELD, 3))
@pytest.mark.parametrize("line", LINES)
def test_numba_is_first_imported_while_another_thread_imports(race, line, held, backend):
    show = "print(int('numba_bootstrap' in sys.modules))"
    machine = {"NUMBA_BOOTSTRAP_BACKEND": backend, "NUMBA_BOOTSTRAP_DEBUG": 1}
    assert race(LINES[line], held, then=show, **machine).value == (line != "stock")


def test_the_module_that_was_waited_for_is_repaired(race):
    show = f"print(len(sys.modules[{SPAWNER!r}].get_preparation_data('worker')))"
    assert race(LINES["a worker, or autoload"], SPAWNER, then=show).value == 1
    assert race("", SPAWNER, then=show).value == 0


@pytest.mark.parametrize("held", ["numba_bootstrap", "numba_bootstrap._runtime.session"])
def test_numba_waits_for_the_import_that_another_thread_is_making(race, held):
    second = "import numba, sys; assert sys.modules['numba_bootstrap']._runtime.session.current()"
    assert race(LINES["a worker, or autoload"], held, second).value == 1


def test_the_search_for_numba_cuda_waits_for_nobody_under_the_import_lock(race, tmp_path):
    """There, we look whether numba-cuda has to be activated, which takes `typing`."""
    (tmp_path / "numba/cuda.py").touch()
    assert race("import numba_bootstrap", "typing", "import numba.cuda").value == 1
