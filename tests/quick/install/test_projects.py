import pytest

from numba_bootstrap._faults import Install
from numba_bootstrap._install import installers

from ..trees import host, write


@pytest.mark.parametrize(
    "prefix, files, expected",
    [
        ("app/.venv", ["app/uv.lock"], "uv add --project ROOT/app nvidia-nvvm==13.0.*; sys_platform != 'darwin'"),
        ("app/.venv", ["app/poetry.lock"], "poetry --directory ROOT/app add nvidia-nvvm==13.0.*; sys_platform != 'darwin'"),
        ("app/other", ["app/uv.lock", "app/poetry.lock"], "python -m pip install nvidia-nvvm==13.0.*"),
        ("app/.pixi/envs/default", ["app/.pixi/envs/default/conda-meta/numba-0.68-0.json"], "pixi add --manifest-path ROOT/app --platform linux-64 cuda-nvcc-impl"),
        ("app/.pixi/envs/default", ["app/.pixi/envs/default/conda-meta/python-3-0.json"], "pixi add --manifest-path ROOT/app --platform linux-64 --pypi nvidia-nvvm==13.0.*"),
        (".pixi/envs/tools", [".pixi/envs/tools/conda-meta/numba-0.68-0.json", ".pixi/manifests/pixi-global.toml"], "pixi global add --environment tools cuda-nvcc-impl"),
        ("env", ["env/conda-meta/python-3-0.json", "site/EXTERNALLY-MANAGED"], "conda install -y -p ROOT/env -c conda-forge cuda-nvcc-impl"),
    ],
)  # fmt: skip
def test_the_fix_goes_to_whoever_manages_the_environment(prefix, files, expected, tmp_path):
    for file in (*files, f"{prefix}/pyvenv.cfg"):
        write(tmp_path / file)
    machine = host(tmp_path, cwd=str(tmp_path / "app"))
    machine.prefix = machine.base_prefix = str(tmp_path / prefix)
    command = installers.commands(machine, Install(("nvidia-nvvm==13.0.*",), ("cuda-nvcc-impl",)))[
        0
    ]
    assert " ".join(command) == expected.replace("ROOT", str(tmp_path))
    assert not installers.is_system_managed(machine)
