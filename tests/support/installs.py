"""Installs as people have them: a Python, a Numba, and a toolkit in one of its layouts."""

import json
import os
import shutil
from typing import NamedTuple

from . import cache, wine
from .machine import Python

NEWEST_NUMBA, NEWEST_NUMBA_CUDA = "0.68.1", "0.30.4"


def toolkit_wheels(cuda, linker=False):
    """The wheels of libNVVM, cudart and NVRTC, for a version such as "12.4"."""
    major = int(cuda.split(".")[0])
    names = [f"nvidia-cuda-{part}-cu{major}" for part in ("nvcc", "runtime", "nvrtc")]
    names += [f"nvidia-nvjitlink-cu{major}"] * linker
    if major > 12:
        names = ["nvidia-nvvm", "nvidia-cuda-runtime", "nvidia-cuda-nvrtc"] + [
            "nvidia-nvjitlink"
        ] * linker
    return [f"{name}=={cuda}.*" for name in names]


def header_wheels(cuda):
    """The wheels of the C++ headers that those lack."""
    if int(cuda[:2]) > 12:
        return [f"nvidia-cuda-cccl<={cuda}.999", f"nvidia-cuda-crt=={cuda}.*"]
    return [f"nvidia-cuda-cccl-cu{cuda[:2]}=={cuda}.*"]


def toolkit_conda(cuda):
    if cuda.startswith("11"):
        return [f"cudatoolkit={cuda}"]
    return [
        "cuda-nvvm-impl",
        "cuda-nvvm-tools",
        "cuda-cudart",
        "cuda-nvrtc",
        f"cuda-version={cuda}",
    ]


def lay_out(cuda, root, windows=False):
    """Arrange the wheels' real files under `root` as NVIDIA's installer and conda on Windows do."""
    source = cache.wheels(*toolkit_wheels(cuda), platform="windows" if windows else "linux")
    x64 = "/x64" if int(cuda[:2]) >= 13 else ""
    places = {
        "nvvm64_*.dll": f"nvvm/bin{x64}",
        "cudart64_*.dll": f"bin{x64}",
        "nvrtc*.dll": f"bin{x64}",
    }
    places.update({"libnvvm.so*": "nvvm/lib64", "libcudart.so*": "lib64", "libnvrtc*.so*": "lib64"})
    places.update(
        {"libdevice.10.bc": "nvvm/libdevice", "libcudadevrt.a": "lib64", "cudadevrt.lib": "lib/x64"}
    )
    for pattern, place in places.items():
        for file in source.rglob(pattern):
            (root / place).mkdir(parents=True, exist_ok=True)
            os.link(
                file,
                root
                / place
                / file.name.replace("libnvvm.so.4", "libnvvm.so").replace(
                    "libnvvm.so", "libnvvm.so.4"
                ),
            )
    shutil.copytree(
        next(source.rglob("cuda_runtime.h")).parent, root / "include", dirs_exist_ok=True
    )
    (root / "version.json").write_text(json.dumps({"cuda": {"version": f"{cuda}.0"}}))


def system_toolkit(cuda):
    """A Linux toolkit in the installer's layout."""
    return cache.cached(lambda folder: lay_out(cuda, folder), "toolkit", cuda)


def numba_0_63_0():
    """A folder with that release, to put on a path."""
    return cache.wheels("numba==0.63.0", "llvmlite==0.46.0", "numpy==2.3.5")


def nemos_numba_utils():
    """A folder with NeMo's own module, less the packages above it, which import all of NeMo's needs."""

    def build(folder):
        utils = folder / "nemo/core/utils"
        utils.mkdir(parents=True)
        shutil.copy(cache.wheels("nemo-toolkit==3.0.0") / "nemo/core/utils/numba_utils.py", utils)
        (folder / "nemo/__init__.py").touch()
        (folder / "nemo/utils.py").write_text(
            "class model_utils: check_lib_version = lambda *a, **k: (True, '')"
        )

    return cache.cached(build, "NeMo's numba_utils")


class Install(NamedTuple):
    """`toolkits` is as in "pip 12.9 + system 13.0". `extra` has more requirements for pip."""

    python: str
    numba: str
    toolkits: str = ""
    numba_cuda: str = ""
    extra: tuple = ()
    windows: bool = False
    mlir: str = ""

    def __str__(self):
        target = f"numba-cuda {self.numba_cuda}" if self.numba_cuda else f"numba {self.numba}"
        parts = [
            "Windows" * self.windows,
            f"Python {self.python}",
            f"mlir {self.mlir}" if self.mlir else target,
            self.toolkits or "no toolkit",
        ]
        return ", ".join(filter(None, [*parts, *self.extra]))

    @property
    def layouts(self):
        return dict(part.split() for part in self.toolkits.split("+") if part)

    def build(self, folder):
        """Make a fresh copy in `folder`."""
        layouts = self.layouts
        wanted = [f"numba=={self.numba}", *self.extra]
        wanted += [f"numba-cuda=={self.numba_cuda}"] if self.numba_cuda else []
        wanted += [f"numba-cuda-mlir=={self.mlir}"] if self.mlir else []
        linker = bool(self.mlir) or tuple(map(int, (self.numba_cuda or "0").split("."))) >= (0, 16)
        wanted += toolkit_wheels(layouts["pip"], linker) if "pip" in layouts else []
        if linker and not any("cuda-bindings" in name for name in wanted):
            wanted.append(f"cuda-bindings=={next(iter(layouts.values()), '13')[:2]}.*")
        if self.windows:
            wine.make_environment(folder, self.python, *wanted)
            if "conda" in layouts:  # conda-forge's own Windows packages hold the same DLLs
                lay_out(layouts["conda"], folder / "Library", windows=True)
                (folder / "Library" / "version.json").unlink()
            if "installer" in layouts:
                lay_out(
                    layouts["installer"], folder / "CUDA" / f"v{layouts['installer']}", windows=True
                )
        elif "conda" in layouts:
            cache.conda_create(folder, f"python={self.python}", *toolkit_conda(layouts["conda"]))
            cache.pip_install("--python", folder, "packaging", "platformdirs", *wanted)
        else:
            cache.make_venv(folder, self.python, *wanted)
        if "system" in layouts:
            (folder / "root/usr/local").mkdir(parents=True)
            (folder / "root/usr/local/cuda").symlink_to(system_toolkit(layouts["system"]))

    def at(self, folder):
        """The interpreter of a copy that has been built."""
        layouts = self.layouts
        if not self.windows:
            return Python(folder, folder / "root" if "system" in layouts else None)
        version = layouts.get("installer")
        return wine.WindowsPython(
            folder, CUDA_PATH=version and wine.dos(folder / "CUDA" / f"v{version}")
        )

    def get(self):
        """The shared copy, which tests must not change."""
        return self.at(cache.cached(self.build, str(self), self.numba))

    def fresh(self, folder):
        self.build(folder)
        return self.at(folder)


# The installs that most tests use.
BUILT_IN = Install("3.12", NEWEST_NUMBA, "pip 12.9")
OLD_BUILT_IN = Install("3.12", "0.61.2", "pip 12.4")
NUMBA_CUDA = Install(
    "3.12", NEWEST_NUMBA, "pip 13.0", NEWEST_NUMBA_CUDA, ("cuda-bindings==13.3.*", "cuda-core<1.3")
)
NUMBA_CUDA_12 = Install("3.12", NEWEST_NUMBA, "pip 12.9", NEWEST_NUMBA_CUDA)
MLIR = NUMBA_CUDA._replace(numba_cuda="", mlir="0.6.1")
NUMBAST = NUMBA_CUDA._replace(
    extra=(
        "numbast==0.10.1",
        "nvidia-cuda-crt==13.0.*",
        "nvidia-cuda-cccl==13.0.*",
        *NUMBA_CUDA.extra,
    )
)
NO_TOOLKIT = Install("3.12", NEWEST_NUMBA)
ROC = Install("3.8", "0.53.1", extra=("numpy==1.23.5", "setuptools<81"))


def clang_headers():
    """Debian's folder of them, which Numbast's parser needs."""
    folder = "/usr/lib/llvm-19/lib/clang/19"
    if not os.path.isdir(folder):
        raise cache.Unavailable("libclang-common-19-dev is not installed")
    return folder


def powershell(home):
    """The program, and the variables that it needs."""
    prefix = cache.conda("powershell")
    environ = {"PATH": "/usr/bin:/bin", "HOME": home, "LANG": "C.UTF-8"}
    environ.update(POWERSHELL_TELEMETRY_OPTOUT=1, POWERSHELL_UPDATECHECK="Off")
    environ.update(DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1, DOTNET_ROOT=prefix / "lib/dotnet")
    return prefix / "bin/pwsh", environ
