import pytest

from numba_bootstrap._rocm import hip_plan, planner

from ..trees import host, write


def offer(tmp_path, version, *files, **facts):
    for name in ("lib/libamdhip64.so", *files):
        write(tmp_path / f"opt/rocm-{version}" / name)
    plan = planner.make_plan(host(tmp_path))
    return hip_plan.offer(plan.facts._replace(**{"python": (3, 12), **facts}), plan.root)


@pytest.mark.parametrize(
    "version, files, llvm",
    [
        ("6.0", [], ["6.3"]),
        ("6.3", [], ["6.3"]),
        ("6.3", ["llvm/lib/libclang.so", "llvm/lib/clang/19/include"], ["6.4"]),
        ("7.1", [], ["7.1"]),
        ("7.2", ["llvm/lib/libclang.so", "llvm/lib/clang/22/include"], ["7.2"]),
        ("6.4", ["lib/libLLVM.so.19.1"], []),
        ("10.0", [], []),
    ],
)
def test_numba_hip_is_offered_with_the_llvm_that_it_lacks(version, files, llvm, tmp_path):
    wanted = offer(tmp_path, version, *files).install.pip
    assert wanted == ("numba-hip>=0.2.1", "numba<0.64", *(f"rocm-llvm-python=={v}.*" for v in llvm))


@pytest.mark.parametrize(
    "version, facts, words",
    [
        ("5.7", {}, "ROCm 6 or later"),
        ("6.4", {"python": (3, 15)}, "Python 3.10 to 3.14"),
        ("6.4", {"clashes": ("cuda-bindings",)}, "without cuda-bindings"),
    ],
)
def test_it_is_not_offered_where_it_would_fail_or_do_harm(version, facts, words, tmp_path):
    finding = offer(tmp_path, version, **facts)
    assert finding.install is None and words in str(finding)


@pytest.mark.parametrize("numba, is_said", [("0.63.1", False), ("0.64.0", True)])
def test_a_downgrade_is_named(numba, is_said, tmp_path):
    assert ("downgrades Numba" in offer(tmp_path, "7.0", numba=numba).text) == is_said
