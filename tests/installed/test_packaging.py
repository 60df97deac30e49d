"""Installing the package as users do, and running it outside the checkout."""

import subprocess
import tarfile

import pytest

from ..matrix import WINDOWS_CONDA_13
from ..support import cache, installs, wine
from ..support.machine import Python
from ..support.programs import COMPILE


def with_pip(folder, *requirements, python="3.12"):
    cache.call(cache.conda(f"python={python}") / "bin/python", "-m", "venv", folder)
    cache.call(folder / "bin/pip", "install", *requirements)
    return Python(folder, PYTHONPATH=None)


@pytest.mark.parametrize(
    "extra, origin, python",
    [
        ("cu12", "folder", "3.12"),
        ("cu13", "wheel", "3.13"),
        ("cu11", "git", "3.8"),
        *(pytest.param(*case, marks=pytest.mark.full) for case in [
            ("cu11", "folder", "3.12"), ("cu13", "folder", "3.12"), ("cu12", "wheel", "3.8"), ("cu12", "git", "3.10"),
        ]),
    ],
)  # fmt: skip
def test_an_extra_is_enough_for_the_selftest(extra, origin, python, source, tmp_path):
    requirement = f"{source}[{extra}]"
    if origin == "git":
        requirement = f"numba-bootstrap[{extra}] @ git+file://localhost{source}"
    elif origin == "wheel":
        cache.call(
            cache.tool("uv"), "build", source, "--out-dir", tmp_path / "dist"
        )  # by way of the sdist
        requirement = f"{next(tmp_path.glob('dist/*.whl'))}[{extra}]"
    installed = with_pip(tmp_path / "env", requirement, python=python)
    result = installed.call(tmp_path / "env/bin/numba-bootstrap", "selftest")
    assert result.returncode == 0 and f"nvvm {extra[2:]}." in result.stdout, result.output
    assert installed.cli("run", "-c", COMPILE).value
    package = installed.site / "numba_bootstrap"
    data = (
        "py.typed",
        "_neighbours/include/curand_mtgp32_kernel.h",
        "selftest/_kernels/fixed16.cuh",
    )
    assert all((package / name).exists() for name in data)


@pytest.mark.parametrize(
    "torch, extra", [("2.0.1", "cu11"), ("2.5.1", "cu12"), ("2.10.0", "cu12"), ("2.11.0", "cu13")]
)
def test_an_extra_changes_none_of_torchs_packages(torch, extra, source):
    def resolve(*requirements):
        options = [
            "--python-version",
            "3.11",
            "--python-platform",
            "x86_64-manylinux_2_28",
            "--no-annotate",
            "--no-header",
        ]
        command = [cache.tool("uv"), "pip", "compile", "-", *options]
        return set(
            subprocess.check_output(command, input="\n".join(requirements), text=True).split()
        )

    alone = resolve(f"torch=={torch}")
    assert any(name.startswith("nvidia") for name in alone)
    assert alone <= resolve(f"torch=={torch}", f"{source}[{extra}]")


@pytest.fixture(scope="module")
def channel(source, tmp_path_factory):
    folder, tools = tmp_path_factory.mktemp("channel"), cache.conda("conda", "conda-build")
    options = [
        "--override-channels",
        "-c",
        "conda-forge",
        "--no-test",
        "--no-anaconda-upload",
        "--package-format",
        "1",
    ]
    cache.call(
        tools / "bin/conda",
        "build",
        source / "conda-recipe",
        *options,
        "--output-folder",
        folder,
        "--croot",
        tmp_path_factory.mktemp("build"),
    )
    return folder


@pytest.mark.parametrize("installer", ["micromamba", pytest.param("conda", marks=pytest.mark.full)])
def test_the_conda_package_turns_autoload_on_and_takes_it_back(installer, channel, tmp_path):
    program = (
        cache.conda("conda", "conda-build") / "bin/conda"
        if installer == "conda"
        else cache.tool(installer)
    )
    prefix, channels = (
        tmp_path / "env",
        ["--override-channels", "-c", channel.as_uri(), "-c", "conda-forge"],
    )
    wanted = ["python=3.12", "numba-bootstrap", *installs.toolkit_conda("13.0")]
    shown = subprocess.run(
        [program, "create", "-y", "-p", prefix, *channels, *wanted],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "numba-bootstrap: autoload is on" in shown.stdout + shown.stderr
    python, script = Python(prefix, PYTHONPATH=None), COMPILE.replace(", cc=(8, 0)", "")
    assert python.stock(script).value["release"] == "13.0"

    cache.call(program, "remove", "-y", "-p", prefix, "--force", "numba-bootstrap")
    assert not [
        path for path in prefix.rglob("*") if "numba" in path.name and "bootstrap" in path.name
    ]
    assert not (prefix / ".messages.txt").exists()
    assert python.stock("import numba").output == ""
    assert "compute_50" in python.stock(script).stderr


def test_the_conda_packages_windows_scripts(channel, tmp_path):
    prefix = tmp_path / "my env"
    cache.link_tree(WINDOWS_CONDA_13.get().prefix, prefix)
    with tarfile.open(next(channel.glob("noarch/numba-bootstrap*.tar.bz2"))) as package:
        package.extractall(tmp_path / "package")
    # Where conda puts the two folders of a noarch package on Windows.
    cache.link_tree(tmp_path / "package/site-packages", prefix / "Lib/site-packages")
    cache.link_tree(tmp_path / "package/python-scripts", prefix / "Scripts")

    def script(name, prefix=prefix):
        return wine.run(
            "cmd",
            "/c",
            wine.dos(tmp_path / f"package/python-scripts/.numba-bootstrap-{name}.bat"),
            PREFIX=wine.dos(prefix),
        )

    python = wine.WindowsPython(prefix, PYTHONPATH=None)
    assert script("post-link").returncode == 0
    assert "libNVVM 13.0" in (prefix / ".messages.txt").read_text()
    assert python.stock(COMPILE).value["release"] == "13.0"
    assert script("pre-unlink").returncode == 0
    assert "nvvm.dll" in python.stock(COMPILE).stderr and not (prefix / ".messages.txt").exists()
    assert script("post-link", tmp_path / "no python here").returncode == 0
