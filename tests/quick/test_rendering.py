"""Reports and tables, as people and programs get them."""

import pytest

from numba_bootstrap._cli import render
from numba_bootstrap._cli.selftest import _print_tables
from numba_bootstrap._core.host import Host
from numba_bootstrap._faults import Finding, Install
from numba_bootstrap._report import Description, Library, Report

LIBRARIES = {
    kind: Library(kind, f"{kind} 12.4", f"/{kind}", (12, 4), "pip")
    for kind in ("nvvm", "cudart", "nvrtc")
}
FAULT = Finding(
    "fault",
    "libnvvm-missing",
    "No <b>libNVVM</b>.",
    "/home/me/```",
    "install it",
    install=Install(("x",)),
)


def report(*findings):
    lines = [Finding("ok", "library", f"{p.name}: {p.path}") for p in LIBRARIES.values()]
    return Report(Description(libraries=LIBRARIES), [*lines, *findings], True, {}, {})


def test_one_screen_joins_the_libraries_and_counts_the_losers():
    not_chosen = [Finding("note", "passed-over", f"toolkit {i}") for i in range(5)]
    short, whole = (render.screen(report(*not_chosen), verbose) for verbose in (False, True))
    assert "✓ cudart 12.4, nvrtc 12.4\n" in short and "2 more toolkits were not chosen" in short
    assert "toolkit 3" not in short and "toolkit 4" in whole and "/nvrtc" in whole


def test_a_fault_shows_with_its_fix_in_every_form():
    faulty = report(FAULT)
    assert "✗ No <b>libNVVM</b>.\n  Found:  /home/me/```\n  Fix:    install it" in str(faulty)
    assert "1 fault found." in render.screen(faulty, False)
    assert "No &lt;b&gt;libNVVM" in faulty._repr_html_() and "<b>" not in faulty._repr_html_()
    assert not faulty.to_dict()["ok"] and report().to_dict()["ok"]
    markdown = render.markdown(faulty, Host(environ={"HOME": "/home/me"}, prefix=""))
    assert "Found:  ~/```" in markdown and markdown.count("\n````") == 2


def test_a_share_of_cublas_is_a_ratio_of_medians():
    from numba_bootstrap.selftest._bench import _result

    result = _result("ours", {"ours": [30, 10, 20], "cuBLAS": [80, 50, 40]})
    assert (result["tflops"], result["slowest"], result["fastest"]) == (20, 10, 30)
    assert result["of_cublas"] == pytest.approx(0.4)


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
