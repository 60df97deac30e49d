import sys

from numba_bootstrap import _backends
from numba_bootstrap._explain.catalogue import FAULTS
from numba_bootstrap._faults import FixedBy
from numba_bootstrap._runtime.repair import Repair

from .trees import WSL_2, host, on_kernel, write


def test_every_repair_has_a_fault_and_is_listed():
    listed = _backends.repairs(*_backends.BACKENDS)
    imported = {fault.code for fault in FAULTS.values() if fault.fixed_by == FixedBy.IMPORT}
    assert {repair.code for repair in listed} == imported - {"invalid-setting", "damaged-file"}
    modules = [m for name, m in sys.modules.items() if name.startswith("numba_bootstrap.")]
    assert {v for m in modules for v in vars(m).values() if isinstance(v, Repair)} == set(listed)


def test_rocm_under_wsl_has_a_gpu_without_kfd(tmp_path):
    files = ("dev/dxg", "opt/rocm/lib/libhsa-runtime64.so", "usr/local/cuda/nvvm/file")
    machine = on_kernel(tmp_path, WSL_2, *files)
    codes = {
        finding.code
        for finding in _backends.for_host(machine).describe(None, machine, None).findings
    }
    assert _backends.chosen(machine) == "rocm"
    assert "rocm-wsl" in codes and not codes & {"no-gpu", "kfd-missing", "kfd-permission"}
    write(tmp_path / "usr/lib/wsl/lib/libcuda.so.1")
    assert _backends.chosen(machine) == "cuda"


def test_with_no_gpu_the_users_rocm_path_outweighs_a_cuda_toolkit(tmp_path):
    for file in ("opt/rocm/lib/libhsa-runtime64.so", "usr/local/cuda/nvvm/file"):
        write(tmp_path / file)
    named = {"ROCM_PATH": str(tmp_path / "opt/rocm")}
    assert [_backends.chosen(host(tmp_path, environ=e)) for e in ({}, named)] == ["cuda", "rocm"]
    write(tmp_path / "dev/nvidiactl")
    assert _backends.chosen(host(tmp_path, environ=named)) == "cuda"
