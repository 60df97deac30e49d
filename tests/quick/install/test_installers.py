import shlex
import sys

import pytest

from numba_bootstrap._core.host import Host
from numba_bootstrap._faults import Finding, Install
from numba_bootstrap._faults.settings import too_late
from numba_bootstrap._install import installers

from ..trees import host, write

WANTED = Install(("wheel==1.*",), ("package",))


@pytest.mark.parametrize(
    "files, expected",
    [
        ({}, "python -m pip install wheel==1.*"),
        ({"pyvenv.cfg": "home = /\nuv = 0.9"}, "uv pip install --python python wheel==1.*"),
        (
            {"conda-meta/numba-0.61.2-0.json": "", "conda-meta/pytorch-2.6.0-cuda_0.json": ""},
            "conda install -y -p PREFIX -c conda-forge package pytorch=2.6.0=cuda_0",
        ),
        ({"conda-meta/python-3.12.0-0.json": ""}, "python -m pip install wheel==1.*"),
    ],
    ids=["pip", "uv", "conda", "Numba from pip in conda"],
)
def test_the_environments_own_installer_is_used(files, expected, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (command,) = installers.commands(Host(environ={}, prefix=str(tmp_path)), WANTED)
    assert command == shlex.split(expected.replace("PREFIX", str(tmp_path)))


@pytest.mark.parametrize("is_named", [True, False])
def test_on_windows_conda_is_started_by_its_program_and_not_its_bat_file(is_named, tmp_path):
    program = tmp_path / ("elsewhere/conda.exe" if is_named else "base/Scripts/conda.exe")
    for file in (program, "base/condabin/conda.bat", "env/conda-meta/numba-0.68.1-0.json"):
        write(tmp_path / file)
    environ = {"PATH": f"{tmp_path}/base/condabin", "CONDA_EXE": str(program) * is_named}
    machine = host(tmp_path, environ=environ, platform="win32")
    assert installers.commands(machine, Install((), ("cuda-version<13",)))[0][0] == str(program)


NO_NVVM = Finding("fault", "libnvvm-missing", "No libNVVM. Really.")


def test_what_is_installed_already_is_reinstalled_and_a_notebook_is_told_to_restart(
    tmp_path, monkeypatch
):
    (tmp_path / "site/nvidia_nvvm-13.0.88.dist-info").mkdir(parents=True)

    def fix(*specs):
        return installers.with_command(host(tmp_path), NO_NVVM._replace(install=Install(specs))).fix

    assert (
        fix("nvidia-nvvm==13.0.*")
        == "python -m pip install --force-reinstall --no-deps 'nvidia-nvvm==13.0.*'"
    )
    assert fix("nvidia-nvvm==13.1.*") == "python -m pip install 'nvidia-nvvm==13.1.*'"
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    assert "restart the kernel" in fix("nvidia-nvvm") and "restart the kernel" in too_late("It").fix
