import pytest

from numba_bootstrap._install import requirements


@pytest.mark.parametrize(
    "spec, is_met, is_downgrade",
    [
        ("a!=1.5", False, False), ("a!=1.4", True, False), ("a~=1.2", True, False),
        ("a~=1.2.0", False, True), ("a~=1.6", False, False), ("a==1.5.*", True, False),
        ("a<1.5", False, True), ("a>=1,<2", True, False), ("a=1", True, False),
        ("a=1.4", False, True), ("A==1.4.*; sys_platform != 'darwin'", False, True),
        ("b", False, False), ("--no-deps", False, False),
    ],
)  # fmt: skip
def test_a_requirement_is_read_as_pip_or_conda_reads_it(spec, is_met, is_downgrade):
    assert requirements.all_met([spec], {"a": "1.5"}) == is_met
    assert list(requirements.downgraded([spec], {"a": "1.5"})) == ["a"] * is_downgrade
