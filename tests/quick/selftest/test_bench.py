import pytest


def test_a_share_of_cublas_is_a_ratio_of_medians():
    from numba_bootstrap.selftest._bench import _result

    result = _result("ours", {"ours": [30, 10, 20], "cuBLAS": [80, 50, 40]})
    assert (result["tflops"], result["slowest"], result["fastest"]) == (20, 10, 30)
    assert result["of_cublas"] == pytest.approx(0.4)
