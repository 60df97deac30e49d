"""Small C libraries that stand in for hardware that the tests lack."""

import hashlib
import shutil
from pathlib import Path

from . import cache

SOURCES = Path(__file__).parent / "c"
# A driver's release: the CUDA version that it reports, and the highest PTX that it accepts.
RELEASES = {
    "470.57": (11040, 74),
    "525.60": (12000, 80),
    "535.104": (12020, 82),
    "550.54": (12040, 84),
    "570.86": (12080, 87),
    "580.65": (13000, 90),
}


def _compile(source, output, *options, compiler="gcc"):
    output.parent.mkdir(parents=True, exist_ok=True)
    arguments = ["-shared", "-fPIC", "-w", SOURCES / source, "-o", output, *options]
    cache.call(cache.tool(compiler), *arguments)
    return output


def digest(source):
    """For a cache's key, so that a changed C file is built again."""
    return hashlib.sha256((SOURCES / source).read_bytes()).hexdigest()


def _copy_driver(output, *options, compiler="gcc"):
    """Hundreds of tests ask for the same few, so each is compiled once."""

    def build(folder):
        _compile("driver.c", folder / output.name, *options, compiler=compiler)

    source = digest("driver.c")
    output.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(cache.cached(build, output.name, source, *options) / output.name, output)


def driver(
    folder,
    release="580.65",
    gpu="GeForce RTX 3050",
    cc=(8, 6),
    init=0,
    nvml=0,
    second=0,
    context=0,
    windows=False,
):
    """Build libcuda and NVML into `folder`, and give the folder."""
    cuda, ptx = RELEASES[release]
    values = {"CUDA": cuda, "PTX": ptx, "MAJOR": cc[0], "MINOR": cc[1], "INIT": init}
    values.update(NVML=nvml, SECOND=second, RETAIN=context, NAME=f'"{gpu}"', RELEASE=f'"{release}"')
    options = [f"-D{name}={value}" for name, value in values.items()] + ["-DV2"] * (cuda >= 13000)
    if windows:
        built = _copy_driver(folder / "nvcuda.dll", *options, compiler="x86_64-w64-mingw32-gcc")
        shutil.copy(built, folder / "nvml.dll")
        return folder
    for name in ("libcuda.so.1", "libnvidia-ml.so.1"):
        _copy_driver(folder / name, *options, f"-Wl,-soname,{name},-Bsymbolic", "-ldl")
    (folder / "libcuda.so").symlink_to("libcuda.so.1")
    return folder


def shared_driver(release="580.65", **description):
    """A driver that is built once, and that nobody changes."""
    source = digest("driver.c")
    key = ("driver", release, source, *map(str, description.items()))
    return cache.cached(lambda folder: driver(folder, release, **description), *key)


def rocm_libraries(hsa_folder, rocmlite_folder):
    """An HSA runtime and a librocmlite. Both need a third, which lies beside the runtime."""
    helper = _compile("rocm.c", hsa_folder / "libhelper.so.1", "-Wl,-soname,libhelper.so.1", "-ldl")
    _compile("rocm.c", hsa_folder / "libhsa-runtime64.so", "-DHSA", helper, "-ldl")
    _compile("rocm.c", rocmlite_folder / "librocmlite.so", "-DROCMLITE", helper, "-ldl")
    return helper


def script(path, body):
    """An executable shell script."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
