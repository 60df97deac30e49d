import pytest

from numba_bootstrap._cuda.commands import description
from numba_bootstrap._cuda.discovery import declared, gpus
from numba_bootstrap._cuda.discovery.driver import DriverFile
from numba_bootstrap._cuda.discovery.gpus import DECLARED

from ...trees import WSL_1, WSL_2, decide, on_kernel, plain_target


@pytest.mark.parametrize(
    "release, is_declared, is_fault", [(WSL_1, False, True), (WSL_1, True, False), (WSL_2, False, False), (WSL_2, True, False)]
)  # fmt: skip
def test_only_wsl_1_is_called_wsl_1(release, is_declared, is_fault, tmp_path):
    value = declared.encode(declared.drivers("535"), declared.gpus("T4"))
    machine = on_kernel(tmp_path, release, environ={DECLARED: value} if is_declared else {})
    decision = decide(machine, plain_target(), gpus.Driver())
    seen = description.describe_plan(decision, DriverFile(), None, None, [])
    assert sum("WSL 1" in finding.text for finding in seen.findings) == is_fault
