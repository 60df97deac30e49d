"""Which failures of upstream's tests count against us."""

import pytest

from ...judge import ruling

DROPPED = (
    "NvvmSupportError: libNVVM 13.0 cannot compile for compute capability 5.0, which was asked for"
)
TOO_HIGH = "For GPU 8.9: SM version specified by .target is higher than ...\nJIT the PTX (<{}-ptx>)"
SETUP = ["numba", "0.68.1", "3.12", "13.0", ["newest"] * 3, "12.0"]


def result(error="TypeError: no", **changes):
    failed = {"test_a": error}
    usual = {"failed": failed, "sound": ["test_a"], "left": failed, "worse": [], "fixes": []}
    return {"setup": SETUP, "passed": 7, **usual, **changes}


@pytest.mark.parametrize(
    "case, problem, row",
    [
        (result(), "while doctor is silent", "0 | 0 | 0 | 1 | 0"),
        (result(fixes=[["numba<0.63"]]), "even after fix", "0 | 0 | 0 | 1 | 0"),
        (result(fixes=[["numba<0.63"]], left={}), "", "0 | 0 | 1 | 0 | 0"),
        (result(sound=[], left={}), "", "1 | 0 | 0 | 0 | 0"),
        (result(DROPPED), "", "0 | 1 | 0 | 0 | 0"),
        (result(TOO_HIGH.format("unnamed")), "", "0 | 1 | 0 | 0 | 0"),
        (result(TOO_HIGH.format("cudapy")), "while doctor is silent", "0 | 0 | 0 | 1 | 0"),
        (result(DROPPED, worse=["test_a"]), "worse than stock", "0 | 1 | 0 | 0 | 1"),
    ],
)
def test_a_failure_is_in_one_column_and_is_a_problem_unless_cured_or_excused(case, problem, row):
    assert [problem in text for text in ruling.problems(case)] == [True] * bool(problem)
    assert f"| all | 1 | 7 | {row} |" in ruling.table([case])
