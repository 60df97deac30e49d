"""Windows, as far as Wine goes: conda-forge's win-64 Python, with `win_amd64` wheels."""

import os
import tempfile
from pathlib import Path

from . import cache
from .machine import Python, execute

# NumPy 2 calls a function of ucrtbase that Wine 8 lacks.
NUMPY = "numpy==1.26.*"
_TORCH = """
import ctypes, pathlib, types
from . import version
_loaded = [ctypes.WinDLL(str(dll)) for dll in pathlib.Path(__file__).with_name("lib").iterdir()]
__version__, Tensor, cuda = "2.7.0", object, types.SimpleNamespace(is_available=lambda: False)
"""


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
    # Under Wine, each copy of it would take half a minute to compile what it imports.
    linux = cache.conda(f"python={python}") / "bin/python"
    cache.compile_all(linux, site)


def run(*arguments, cwd=None, input="", **variables):
    """Run a Windows program. Wine needs pipes for its streams."""
    environ = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    environ.update(WINEDEBUG="-all", WINEDLLOVERRIDES="winedbg.exe=d", **variables)
    environ["WINEPREFIX"] = environ.get("WINEPREFIX") or drive()
    with tempfile.TemporaryDirectory() as empty:
        loader = environ.get("WINELOADER") or cache.tool("wine")
        return execute([loader, *arguments], environ, cwd=cwd or empty, input=input)


def batch(line, **variables):
    """Have cmd run a line."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "line.bat").write_text(f"@{line}\r\n", "cp437")
        return run("cmd", "/c", dos(Path(folder, "line.bat")), **variables)


def torch(cuda):
    """A stand-in for torch, to put in site-packages. It loads NVIDIA's real DLLs, as torch does."""

    def build(folder):
        parts = ("cuda-runtime", "cuda-nvrtc", "nvjitlink")
        wheels = cache.wheels(*(f"nvidia-{p}-cu12=={cuda}.*" for p in parts), platform="windows")
        (folder / "torch/lib").mkdir(parents=True)
        (folder / "torch-2.7.0.dist-info").mkdir()
        (folder / "torch-2.7.0.dist-info/METADATA").write_text("Name: torch\nVersion: 2.7.0\n")
        (folder / "torch/version.py").write_text(f"cuda = '{cuda}'")
        (folder / "torch/__init__.py").write_text(_TORCH)
        for dll in wheels.rglob("*_*[0-9].dll"):
            os.link(dll, folder / "torch/lib" / dll.name)

    return cache.cached(build, "torch for Windows", cuda, _TORCH)


class WindowsPython(Python):
    @property
    def site(self):
        return self.prefix / "Lib" / "site-packages"

    def call(self, *arguments, path=(), **variables):
        folders = ";".join(map(dos, [cache.REPO, *path]))
        variables = {"PYTHONPATH": folders, "PYTHONUTF8": "1", **self.variables, **variables}
        return run(self.prefix / "python.exe", *arguments, **variables)
