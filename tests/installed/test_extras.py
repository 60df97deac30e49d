"""The extras and our pins, by resolving the real packages' metadata for each platform."""

import functools
import subprocess

import pytest

from numba_bootstrap._cuda.discovery.facts import Facts
from numba_bootstrap._cuda.discovery.gpus import Machine
from numba_bootstrap._cuda.plan import to_install

from ..quick.trees import plain_target
from ..support import cache, installs
from ..support.programs import LOAD

PLATFORMS = {
    "x86_64-manylinux_2_28": Machine(),
    "aarch64-manylinux_2_28": Machine(arm=True),
    "x86_64-pc-windows-msvc": Machine(windows=True),
    "aarch64-pc-windows-msvc": Machine(windows=True, arm=True),
}
WATCHED = ("numba", "numpy", "torch", "numba-cuda", "numba-cuda-mlir")


@functools.lru_cache(maxsize=None)
def resolve(platform, *requirements):
    options = ["--python-version", "3.11", "--python-platform", platform, "--only-binary", ":all:"]
    command = [cache.tool("uv"), "pip", "compile", "-", "--no-annotate", "--no-header", *options]
    pins = subprocess.check_output(command, input="\n".join(requirements), text=True).splitlines()
    return dict(pin.split("==") for pin in pins if "==" in pin)


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    cache.call(cache.tool("uv"), "build", "--wheel", source, "--out-dir", folder)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("platform", list(PLATFORMS)[:3])
@pytest.mark.parametrize(
    "extra, others",
    [
        ("cu11", ""), ("cu12", ""), ("cu13", ""),
        ("cu11", "torch==2.0.1"), ("cu12", "torch==2.5.1"), ("cu12", "torch==2.10.0"),
        ("cu12", "torch==2.11.0"), ("cu13", "torch==2.11.0"), ("cu11", "torch"), ("cu12", "torch"), ("cu13", "torch"),
        ("cu12", "numba-cuda[cu12]"), ("cu12", "torch numba-cuda[cu12]"), ("cu13", "torch numba-cuda[cu13]"),
        ("cu13", "torch==2.11.0 numba-cuda[cu13]"), ("cu12", "torch==2.10.0 numba-cuda[cu12]"),
        ("cu13", "torch numba-cuda-mlir[cu13]"),
    ],
)  # fmt: skip
def test_an_extra_changes_nothing_else(extra, others, platform, wheel):
    alone = resolve(platform, "numba", *others.split())
    together = resolve(platform, "numba", *others.split(), f"{wheel}[{extra}]")
    torchs = (
        resolve(platform, others.split()[0])
        if others.startswith("torch==") and " " not in others
        else {}
    )
    assert {name: together.get(name) for name in WATCHED} == {
        name: alone.get(name) for name in WATCHED
    }
    assert torchs.items() <= together.items() or platform.endswith("msvc")
    assert any(name.startswith(("nvidia-nvvm", "nvidia-cuda-nvcc")) for name in together)
    # Before 12.8, cuda-python owned the files of cuda-bindings.
    assert tuple(map(int, together.get("cuda-python", "13.0").split(".")[:2])) >= (12, 8)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_pin_that_fix_can_print_exists(platform):
    facts = Facts(None, plain_target(), machine=PLATFORMS[platform])
    for release in to_install.published(facts):
        kinds = ["nvvm", "cudart", "nvrtc", "nvjitlink"][: 4 if release >= (12,) else 3]
        assert len(resolve(platform, *to_install.pieces(facts, release, kinds).pip)) >= len(kinds)


def test_cu12_needs_no_workaround_on_driver_535_nor_for_an_rtx_5090(wheel, gpu, tmp_path):
    cache.make_venv(tmp_path / "env", "3.12", f"{wheel}[cu12]")
    python = installs.Python(tmp_path / "env")
    assert python.booted(LOAD, NUMBA_BOOTSTRAP="strict", **gpu(release="535.104")).value
    cache.pip_install("--python", python.prefix, "numba-cuda[cu12]")
    machine = gpu(gpu="RTX 5090", cc=(12, 0), release="570.86")
    assert python.booted(LOAD, NUMBA_BOOTSTRAP="strict", **machine).value == "RTX 5090"
