import pytest

from numba_bootstrap._core import trust
from numba_bootstrap._cuda.discovery.gpus import Driver
from numba_bootstrap._rocm import planner as rocm

from ..trees import decide, host, plain_target, toolkit, write


def nvvm(machine, answer=None):
    return decide(machine, plain_target(), answer or Driver()).pieces.get("nvvm")


@pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "CUDA_HOME"])
@pytest.mark.parametrize(
    "entry, mode, trusted", [("mylibs", 0o755, False), ("lib", 0o1777, False), ("lib", 0o755, True)]
)
def test_a_root_is_guessed_only_around_its_own_folder_and_where_others_cannot_write(
    variable, entry, mode, trusted, tmp_path
):
    toolkit(tmp_path / "shared", "12.4")
    (tmp_path / "shared" / entry).mkdir()
    (tmp_path / "shared").chmod(mode)
    assert (
        bool(nvvm(host(tmp_path, environ={variable: str(tmp_path / "shared" / entry)}))) == trusted
    )


def test_what_the_user_names_or_numba_would_take_is_trusted(tmp_path):
    for place in ("usr/local/cuda", "opt/cuda"):
        toolkit(tmp_path / place, "12.4")[0].parent.chmod(0o777)
    assert nvvm(host(tmp_path)).root == str(tmp_path / "usr/local/cuda")
    assert nvvm(host(tmp_path, environ={"CUDA_HOME": "/gone"})) is None
    assert nvvm(host(tmp_path, environ={"CUDA_HOME": f"{tmp_path}/opt/cuda"})).origin == "CUDA_HOME"


def test_on_windows_neither_a_drive_nor_a_strangers_folder_is_a_root(tmp_path):
    write(tmp_path / "nvvm/bin/nvvm64_40_0.dll")
    (tmp_path / "tools").mkdir()
    machine = host(tmp_path, environ={"PATH": str(tmp_path / "tools")}, platform="win32")
    assert nvvm(machine) is None
    assert not trust.Trust(machine).covers("/nvvm/bin/nvvm64_40_0.dll", "/")


@pytest.mark.parametrize("mode", [0o755, 0o1777])
def test_librocmlite_beside_rocm_path_must_be_trusted(mode, tmp_path):
    write(tmp_path / "shared/rocm/lib/libhsa-runtime64.so")
    write(tmp_path / "shared/numba_install_dep/librocmlite.so")
    (tmp_path / "shared").chmod(mode)
    plan = rocm.make_plan(host(tmp_path, environ={"ROCM_PATH": f"{tmp_path}/shared/rocm"}))
    assert "hsa" in plan.parts and ("rocmlite" in plan.parts) == (mode == 0o755)
