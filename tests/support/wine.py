"""Windows, as far as Wine goes: conda-forge's win-64 Python, with `win_amd64` wheels."""

import os
import tempfile

from . import cache
from .machine import Python, execute

# NumPy 2 calls a function of ucrtbase that Wine 8 lacks.
NUMPY = "numpy==1.26.*"


def dos(path):
    """A path as Windows programs see it."""
    return "Z:" + str(path).replace("/", "\\")


def drive():
    """The Wine prefix, in Windows 10 mode."""

    def build(folder):
        cache.call(
            cache.tool("wine"), "winecfg", "-v", "win10", WINEPREFIX=str(folder), WINEDEBUG="-all"
        )

    return cache.cached(build, "wine prefix")


def make_environment(folder, python, *requirements):
    """A conda environment for Windows, with wheels in it."""
    base = cache.cached(
        lambda f: cache.conda_create(f, f"python={python}", platform="win-64"), "win", python
    )
    cache.link_tree(base, folder)
    options = ["--python-platform", "windows", "--python-version", python]
    site = folder / "Lib" / "site-packages"
    cache.pip_install(*options, "--target", site, NUMPY, "packaging", "platformdirs", *requirements)


def run(*arguments, **variables):
    """Run a Windows program. Wine needs pipes for its streams."""
    environ = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    environ.update(
        WINEPREFIX=drive(), WINEDEBUG="-all", WINEDLLOVERRIDES="winedbg.exe=d", **variables
    )
    with tempfile.TemporaryDirectory() as empty:
        return execute([cache.tool("wine"), *arguments], environ, cwd=empty)


class WindowsPython(Python):
    @property
    def site(self):
        return self.prefix / "Lib" / "site-packages"

    def call(self, *arguments, path=(), **variables):
        folders = ";".join(map(dos, [cache.REPO, *path]))
        variables = {"PYTHONPATH": folders, "PYTHONUTF8": "1", **self.variables, **variables}
        return run(self.prefix / "python.exe", *arguments, **variables)
