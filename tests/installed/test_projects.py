"""A fix outlasts the sync of the tool that manages the project. And a machine that is elsewhere."""

import os

import pytest

from ..support import cache, installs
from ..support.machine import Python, execute
from ..support.programs import COMPILE, LOAD
from .test_fix import tools
from .test_selftest import selftest

NEEDS = ("numba", "packaging", "platformdirs")
PROJECT = f'[project]\nname = "app"\nversion = "0"\nrequires-python = "==3.12.*"\ndependencies = {list(NEEDS)}\n'


@pytest.mark.parametrize("tool", ["uv", pytest.param("poetry", marks=pytest.mark.full), "pixi"])
def test_a_fix_outlasts_a_sync(tool, gpu, tmp_path):
    root, base = tmp_path / "my app", cache.conda("python=3.12") / "bin"
    root.mkdir()
    if tool == "pixi":
        program, prefix, sync = (
            cache.conda("pixi") / "bin/pixi",
            root / ".pixi/envs/gpu",
            ["install", "--environment", "gpu"],
        )
        needs = "".join(f'{name} = "*"\n' for name in NEEDS)
        workspace = '[workspace]\nname = "app"\nchannels = ["conda-forge"]\nplatforms = ["linux-64", "osx-arm64"]\n[environments]\ngpu = []\n'
        (root / "pixi.toml").write_text(
            f'{workspace}[target.linux-64.dependencies]\npython = "3.12.*"\n{needs}'
        )
        (root / ".pixi").mkdir()
        (root / ".pixi/config.toml").write_text("[repodata-config]\ndisable-sharded = true\n")
    elif tool == "poetry":
        program, prefix, sync = (
            cache.cached(lambda f: cache.make_venv(f, "3.12", "poetry"), "poetry") / "bin/poetry",
            None,
            ["sync"],
        )
        (root / "pyproject.toml").write_text(PROJECT + "[tool.poetry]\npackage-mode = false\n")
    else:
        program, prefix, sync = cache.tool("uv"), root / ".venv", ["sync"]
        (root / "pyproject.toml").write_text(PROJECT)
    variables = {
        "PATH": os.pathsep.join(map(str, [base, os.path.dirname(program), "/usr/bin", "/bin"]))
    }
    variables.update(POETRY_VIRTUALENVS_PATH=tmp_path / "venvs", POETRY_KEYRING_ENABLED="false")

    def manage(*arguments):
        result = execute(
            [program, *arguments], {**os.environ, "VIRTUAL_ENV": None, **variables}, cwd=root
        )
        assert result.returncode == 0, result.output
        return result.stdout.strip()

    manage(*sync)
    python, machine = (
        Python(prefix or manage("env", "info", "--path")),
        {**gpu(release="550.54"), **variables},
    )
    assert python.booted(LOAD, **machine).returncode == 1
    fixed = python.cli("fix", "--yes", cwd=root, **machine)
    assert fixed.returncode == 0 and f"  {tool} " in fixed.stdout, fixed.output
    assert "Fixed." in fixed.stdout
    manage(*sync)
    assert python.booted(COMPILE, **machine).value["release"] == "12.4"


def test_an_image_is_made_for_a_machine_that_is_elsewhere(gpu, tmp_path):
    python = installs.Install("3.12", installs.NEWEST_NUMBA, "pip 13.0").fresh(tmp_path / "env")
    flags, files = ("--driver", "535", "--gpu", "T4,A100"), sorted(python.site.iterdir())
    assert python.cli("doctor", "--strict").returncode == 0
    assert python.cli("doctor", "--strict", *flags).returncode == 1
    dry = python.cli("fix", "--dry-run", "--yes", *flags, **tools())
    assert (
        "'nvidia-cuda-nvcc-cu12==12.2.*'" in dry.stdout and sorted(python.site.iterdir()) == files
    )
    assert python.cli("fix", "--yes", *flags, **tools()).returncode == 0
    assert python.cli("doctor", "--strict", *flags).returncode == 0

    machine = gpu(release="535.104", gpu="Tesla T4", cc=(7, 5), second=80)
    assert python.cli("doctor", "--strict", "--require-gpu", **machine).returncode == 0
    assert python.booted(LOAD, NUMBA_BOOTSTRAP="strict", **machine).value == "Tesla T4"
    document, stages = selftest(python, *flags)
    assert document["ok"] and not document["gpu_tested"]
    assert "PTX 8.2 for sm_75 (T4)" in stages["compiler", "tiled GEMM"]["detail"]
    assert "(T4)" not in stages["compiler", "mma.sync GEMM"]["detail"]
    assert "sm_80 (A100)" in stages["compiler", "mma.sync GEMM"]["detail"]


@pytest.mark.full
def test_conda_fixes_an_environment_that_is_marked_externally_managed(gpu, tmp_path):
    cache.conda_create(tmp_path / "env", "python=3.12", "numba=0.61.2", "packaging")
    (tmp_path / "env/lib/python3.12/EXTERNALLY-MANAGED").touch()
    result = Python(tmp_path / "env").cli("fix", "--yes", **tools(), **gpu(release="550.54"))
    assert result.returncode == 0 and "micromamba install" in result.stdout, result.output
    assert "'cuda-version>=12,<12.5'" in result.stdout


@pytest.mark.parametrize("kind", ["global", pytest.param("detached", marks=pytest.mark.full)])
def test_pixi_fixes_an_environment_that_lies_in_no_project(kind, gpu, tmp_path):
    home, app, pixi = tmp_path / ".pixi", tmp_path / "my app", cache.conda("pixi") / "bin/pixi"
    for folder in (home, app):
        folder.mkdir()
    settings = (
        f'detached-environments = "{tmp_path}/far"\n[repodata-config]\ndisable-sharded = true\n'
    )
    (home / "config.toml").write_text(settings)
    variables = {"PATH": f"{pixi.parent}:/usr/bin:/bin", "PIXI_HOME": home}
    start = ["global", "install", "--environment", "gpu"] if kind == "global" else ["add"]
    for arguments in (["init"], [*start, "python=3.12", *NEEDS]):
        done = execute([pixi, *arguments], {**os.environ, **variables}, cwd=app)
        assert done.returncode == 0, done.output
    python = Python(home / "envs/gpu" if kind == "global" else next(tmp_path.glob("far/*/envs/*")))
    machine = {**gpu(release="550.54"), **variables}
    fixed = python.cli("fix", "--yes", **machine)
    assert fixed.returncode == 0 and "Fixed." in fixed.stdout, fixed.output
    manifest = home / "manifests/pixi-global.toml" if kind == "global" else app / "pixi.toml"
    assert "cuda-nvcc-impl" in manifest.read_text()
    assert python.booted(COMPILE, **machine).value["release"] == "12.4"
