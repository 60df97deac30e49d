"""A function with `cache=True` for both the CPU and numba-cuda."""

import pytest

from ..support.programs import LEND_ROW_STACK

FOR_BOTH = """
import json, numba, os
from numba import cuda
SCALE = 2

def scale(x):
    x[0] *= SCALE

on_cpu, on_gpu = numba.njit(cache=True)(scale), cuda.jit(cache=True)(scale)
if "EDIT" in os.environ:
    edited = open(__file__).read().replace("SCALE = 2", "SCALE = 30", 1)
    open(__file__, "w").write(edited)
    os.system(os.environ["EDIT"])
for side in os.environ["SIDES"].split():
    globals()[side].compile("void(float32[:])")
print(json.dumps([sum(side.stats.cache_hits.values()) for side in (on_cpu, on_gpu)]))
"""


@pytest.fixture
def hits(numba_cuda, gpu, tmp_path):
    """The CPU's and the GPU's hits in a fresh process."""
    (tmp_path / "both.py").write_text(LEND_ROW_STACK + FOR_BOTH)
    machine = {**gpu(), "cwd": tmp_path}
    return lambda how, sides, **more: (
        getattr(numba_cuda, how)("import both", SIDES=sides, **machine, **more).value
    )


@pytest.mark.parametrize("sides", ["on_cpu on_gpu", "on_gpu on_cpu"])
def test_a_function_is_cached_for_both_the_cpu_and_the_gpu(hits, sides):
    assert [hits("stock", sides) for _ in range(2)] == [[0, 0], [0, 0]]
    hits("booted", sides)
    assert hits("booted", sides) == [1, 1]


def test_a_cache_for_the_gpu_alone_is_still_shared_with_stock(hits):
    runs = [hits(how, "on_gpu") for how in ("booted", "stock", "booted")]
    assert runs == [[0, 0], [0, 1], [0, 1]]


def test_a_kernel_from_before_an_edit_is_not_stored_as_the_new_texts(hits, numba_cuda):
    """The file is edited while a process runs, and another process caches the new text."""
    other = f"env -u EDIT SIDES=on_cpu {numba_cuda.executable} -c 'import both' >&2"
    hits("booted", "on_gpu", EDIT=other)
    assert hits("booted", "on_cpu on_gpu")[1] == 0
