from numba_bootstrap._cli.selftest import _print_tables


def test_the_bench_and_the_profile_are_drawn(capsys):
    fast = {"name": "cuBLAS", "tflops": 800, "slowest": 790, "fastest": 801, "of_cublas": 1}
    half = {**fast, "name": "mma.sync GEMM", "tflops": 400, "of_cublas": 0.5}
    results = [half, fast, {"name": "wgmma GEMM", "skipped": "it needs Hopper"}]
    kernels = [{"name": "mma", "tensor_cores_percent": 74.2, "l2_hits_percent": None}]
    _print_tables({"bench": {"results": results}, "profile": {"kernels": kernels}})
    lines = capsys.readouterr().out.splitlines()
    assert [line.count("█") for line in lines[2:4]] == [16, 32] and lines[2].endswith("50.0%")
    assert "skipped: it needs Hopper" in lines[4]
    assert "tensor cores %" in lines[-2] and lines[-1].split() == ["mma", "74.2", "n/a"]
