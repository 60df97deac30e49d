"""Installing the package as users do, and running it outside the checkout."""

import subprocess
import tarfile
import zipfile

import pytest

from ..matrix import WINDOWS_CONDA_13
from ..support import cache, installs, wine
from ..support.machine import Python
from ..support.programs import COMPILE


def with_pip(folder, *requirements, python="3.12"):
    cache.call(cache.conda(f"python={python}") / "bin/python", "-m", "venv", folder)
    cache.call(folder / "bin/pip", "install", "--no-compile", *requirements)
    return Python(folder, PYTHONPATH=None)


@pytest.mark.parametrize(
    "extra, origin, python",
    [
        ("cu11", "git", "3.8"),
        *(pytest.param(*case, marks=pytest.mark.full) for case in [
            ("cu13", "wheel", "3.13"), ("cu12", "folder", "3.12"), ("cu11", "folder", "3.12"),
            ("cu13", "sdist", "3.12"), ("cu12", "wheel", "3.8"), ("cu12", "git", "3.10"),
        ]),
    ],
)  # fmt: skip
def test_an_extra_is_enough_for_the_selftest(extra, origin, python, source, tmp_path):
    requirement = f"{source}[{extra}]"
    if origin == "git":
        requirement = f"numba-bootstrap[{extra}] @ git+file://localhost{source}"
    elif origin in ("wheel", "sdist"):
        cache.call(
            cache.tool("uv"), "build", source, "--out-dir", tmp_path / "dist"
        )  # by way of the sdist
        requirement = (
            f"{next(tmp_path.glob('dist/*.whl' if origin == 'wheel' else 'dist/*.gz'))}[{extra}]"
        )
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


def test_the_distributions_pass_twine(source, tmp_path):
    cache.call(cache.tool("uv"), "build", source, "--out-dir", tmp_path)
    twine = cache.cached(lambda folder: cache.make_venv(folder, "3.12", "twine"), "twine")
    assert (
        cache.call(twine / "bin/twine", "check", "--strict", *tmp_path.glob("numba*")).count(
            "PASSED"
        )
        == 2
    )
    tracked = cache.call("git", "-C", source, "ls-files").splitlines()
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == {name for name in tracked if name.startswith("numba_bootstrap/")}
    with tarfile.open(next(tmp_path.glob("*.gz"))) as sdist:
        held = {name.partition("/")[2] for name in sdist.getnames()}
    wanted = [name for name in tracked if name.startswith(("numba_bootstrap/", "docs/", "LICENSE"))]
    assert held >= {*wanted, "CHANGELOG.md"} and "tests" not in held


def test_the_workflows_pass_actionlint():
    actionlint = cache.conda("actionlint") / "bin/actionlint"
    assert cache.call(actionlint, *cache.REPO.glob(".github/workflows/*.yml")) == ""


def test_an_upgrade_keeps_the_record_and_the_autoload(source, tmp_path):
    old, machine = tmp_path / "0.1.0", {"XDG_DATA_HOME": tmp_path / "data"}
    cache.call("git", "clone", "-q", cache.REPO, old)
    cache.call("git", "-C", old, "checkout", "-q", "8e2a946")
    cache.make_venv(tmp_path / "env", "3.12", old, *installs.toolkit_wheels("12.9"))
    python = Python(tmp_path / "env", PYTHONPATH=None)
    python.cli("enable")
    store = "from numba_bootstrap import _host, _record; _record.store(_host.Host.current(), numba_bootstrap.status().to_dict())"
    assert python.booted(store, **machine).output == ""
    cache.pip_install("--python", python.prefix, source)
    assert "package numba-bootstrap: 0.1.0 -> " in python.cli("doctor", **machine).stdout
    assert python.stock(COMPILE).value["release"] == "12.9"


@pytest.mark.full
def test_autoload_by_a_start_file_on_the_newest_python(tmp_path):
    python = installs.BUILT_IN._replace(python="3.15").fresh(tmp_path / "env")
    files = set(python.site.glob("*.*"))
    assert python.stock(COMPILE).returncode == 1
    assert python.cli("enable").stdout.endswith(".start\n")
    assert python.stock(COMPILE).value["release"] == "12.9"
    assert python.stock("import numba", PYTHONPATH=None).output == ""
    python.cli("disable")
    assert set(python.site.glob("*.*")) == files and not list(python.site.rglob("*autoload*"))


@pytest.fixture(scope="module")
def channel(source, tmp_path_factory):
    folder, tool = (
        tmp_path_factory.mktemp("channel"),
        cache.conda("rattler-build") / "bin/rattler-build",
    )
    options = [
        "--recipe",
        source / "conda-recipe",
        "--variant",
        "python=3.12",
        "--output-dir",
        folder,
    ]
    cache.call(tool, "build", *options)  # which runs the recipe's tests too
    return folder


@pytest.mark.full
@pytest.mark.parametrize("installer", ["micromamba", "conda"])
def test_the_conda_package_turns_autoload_on_and_takes_it_back(installer, channel, tmp_path):
    program = cache.conda("conda") / "bin/conda" if installer == "conda" else cache.tool(installer)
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
    assert python.cli("selftest").returncode == 0

    cache.call(program, "remove", "-y", "-p", prefix, "--force", "numba-bootstrap")
    assert not [
        path for path in prefix.rglob("*") if "numba" in path.name and "bootstrap" in path.name
    ]
    assert not (prefix / ".messages.txt").exists()
    assert python.stock("import numba").output == ""
    assert "compute_50" in python.stock(script).stderr


@pytest.mark.full
def test_the_conda_packages_windows_scripts(source, tmp_path):
    prefix = tmp_path / "my env"
    cache.link_tree(WINDOWS_CONDA_13.get().prefix, prefix)
    cache.link_tree(source / "numba_bootstrap", prefix / "Lib/site-packages/numba_bootstrap")

    def script(name, prefix=prefix):
        return wine.run(
            "cmd", "/c", wine.dos(source / f"conda-recipe/{name}.bat"), PREFIX=wine.dos(prefix)
        )

    python = wine.WindowsPython(prefix, PYTHONPATH=None)
    assert script("post-link").returncode == 0
    assert "libNVVM 13.0" in (prefix / ".messages.txt").read_text()
    assert python.stock(COMPILE).value["release"] == "13.0"
    assert script("pre-unlink").returncode == 0
    assert "nvvm.dll" in python.stock(COMPILE).stderr and not (prefix / ".messages.txt").exists()
    assert script("post-link", tmp_path / "no python here").returncode == 0
