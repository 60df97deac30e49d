import pytest


def test_a_share_of_cublas_is_a_ratio_of_medians():
    from numba_bootstrap.selftest._bench import _result

    result = _result("ours", {"ours": [30, 10, 20], "cuBLAS": [80, 50, 40]})
    assert (result["tflops"], result["slowest"], result["fastest"]) == (20, 10, 30)
    assert result["of_cublas"] == pytest.approx(0.4)


def test_one_changed_bit_fails_a_round():
    import numpy as np

    from numba_bootstrap.selftest._bench import same_bits

    first = np.array([1, 0, np.nan], np.float16)
    same_bits("ours", first.copy(), first)
    with pytest.raises(AssertionError, match="1 of 3 values differ"):
        same_bits("ours", np.array([1, -0.0, np.nan], np.float16), first)
