"""Both CUDA targets on a machine with a GPU, whose interpreter has torch and numba-cuda.

Whatever else a run needs comes from the tests' cache. For a machine with no network, fill the cache
elsewhere with `python -m tests.gpu.targets`, and copy it there.
BOOTSTRAP_TEST_PYTHON names that machine's version of Python, if it is another.
"""

import os
import shutil
import sys
import sysconfig
from importlib.util import find_spec

from ..census import setups
from ..support import cache, installs
from ..support.machine import execute, has_gpu, isolated

PYTHON = setups.MACHINES_PYTHON
NEMO = ("1.23.0", "2.5.3", "3.0.0")
TARGETS = ("numba-cuda", "built-in", "built-in 0.61.2")
PACKAGES = {
    "numba 0.61.2": ("numba==0.61.2", "llvmlite==0.44.0", "numpy==2.2.6"),
    "nvvm 13.5": ("nvidia-nvvm==13.5.79",),
    "nvjitlink 13.5": ("nvidia-nvjitlink==13.5.79",),
    "numbast": ("numbast==0.10.1", "ast-canopy==0.10.1"),
    "mlir": ("numba-cuda-mlir==0.6.1", "cuda-pathfinder>=1.8.3"),
    "numba-cuda 0.28": ("numba-cuda==0.28.2", "cuda-core==0.7.0"),
    "numba-cuda 0.14": ("numba-cuda==0.14.1",),
    "numpy 1": ("numpy==1.26.4",),
    "newest bindings": ("cuda-bindings==13.5.1", "cuda-pathfinder==1.10.2"),
    **{f"nemo {version}": (f"nemo-toolkit=={version}",) for version in NEMO},
}

# Each of the linkers, with a cudadevrt that is missing or, for a driver of CUDA 13.0, too new.
WITHOUT_CUDADEVRT = [
    setups.SetUp(*setup.split(), setups.WHEELS)
    for setup in (
        "numba 0.57.1 11.8",
        "numba 0.68.1 12.4",
        "numba 0.61.2 13.5",
        "numba-cuda 0.17.0 13.5",
        "numba-cuda 0.30.4 12.8",
        "numba-cuda-mlir 0.6.1 12.8",
    )
]
# These get cuda-core 0.7, and the test takes their nvJitLink away.
WITH_OLD_CUDA_CORE = [
    setups.SetUp("numba-cuda", version, "12.9", setups.WHEELS) for version in ("0.22.2", "0.30.1")
]


# The newest release of each target. On that machine they find the system's toolkit.
ON_PYTHON_3_14 = {
    "built-in": "numba",
    "numba-cuda": "numba-cuda",
    "numba-cuda-mlir": "numba-cuda-mlir",
}


def pins_on_python_3_14(target):
    wanted = [ON_PYTHON_3_14[target], *setups.OURS]
    return setups.resolve("3.14", wanted + ["cuda-core<1.3"] * (target != "built-in"))


def package(name):
    return cache.wheels(*PACKAGES[name], python=PYTHON)


def no_redirect():
    """A folder that, first on the path, leaves numba-cuda's .pth file nothing to do."""

    def build(folder):
        folder.mkdir()
        (folder / "_numba_cuda_redirector.py").touch()

    return cache.cached(build, "no redirect")


def clang_headers():
    """A copy in the cache, so that they reach a machine with no network."""

    def build(folder):
        shutil.copytree(f"{installs.clang_headers()}/include", folder / "19/include")

    return cache.cached(build, "clang's headers") / "19"


def why_not():
    """Why the GPU tests cannot run here; empty where they can."""
    if not has_gpu():
        return "this machine has no NVIDIA GPU"
    lacking = [name for name in ("torch", "torchaudio", "numba_cuda") if find_spec(name) is None]
    return f"this interpreter lacks {', '.join(lacking)}" if lacking else ""


def run(target, *arguments, path=(), hide_toolkit=False, wrapper=(), **variables):
    """Run `python ARGUMENTS` on a target. `python -S` skips numba-cuda's redirect."""
    folders = [cache.REPO, *path]
    if target != "numba-cuda":
        folders += [package("numba 0.61.2")] if target.endswith("0.61.2") else []
        folders.append(sysconfig.get_path("purelib"))
    command = [*wrapper, sys.executable, *["-S"] * (target != "numba-cuda"), *arguments]
    environ = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders)), **variables}
    return execute(
        isolated(command, keep_gpu=True) if hide_toolkit else command, environ, cwd=cache.REPO
    )


if __name__ == "__main__":
    for name in PACKAGES:
        print(package(name))
    print(clang_headers())
    for setup in WITHOUT_CUDADEVRT + WITH_OLD_CUDA_CORE:
        setups.prepare(setup.python, setup.pins)
    for target in ON_PYTHON_3_14:
        setups.prepare("3.14", pins_on_python_3_14(target))
