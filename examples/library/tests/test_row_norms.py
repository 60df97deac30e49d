import numba_bootstrap  # isort: skip

import numpy as np
import pytest
import row_norms


def test_it_works_on_any_machine():
    assert row_norms.row_norms([[3, 4], [5, 12]]).tolist() == [5, 13]


def test_the_kernel_compiles(gpu_to_compile_for):
    from row_norms import _gpu

    arguments = (np.ones((2, 2)), np.ones(2))
    compiled = numba_bootstrap.compile_for(_gpu._kernel, arguments, gpu_to_compile_for)
    assert not compiled.local_bytes, "the kernel should keep everything in registers"


@pytest.mark.needs_gpu
def test_the_gpu_agrees_with_numpy():
    matrix = np.random.default_rng(0).normal(size=(1000, 37))
    assert row_norms.has_gpu()
    np.testing.assert_allclose(row_norms.row_norms(matrix), np.linalg.norm(matrix, axis=1))
