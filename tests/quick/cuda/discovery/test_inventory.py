import os

import pytest

from numba_bootstrap._core import binaries
from numba_bootstrap._cuda.discovery import inventory
from numba_bootstrap._cuda.discovery.gpus import Driver
from numba_bootstrap._cuda.discovery.toolkit import Scanner

from ...trees import decide, host, plain_target, toolkit, write


@pytest.mark.parametrize("added", [False, True])
def test_a_toolkit_is_read_again_only_if_it_has_changed(added, tmp_path, monkeypatch):
    toolkit(tmp_path / "cuda", "12.4")
    machine = host(tmp_path, environ={"CUDA_HOME": str(tmp_path / "cuda")})
    for folder in (tmp_path / "cuda").rglob("*/"):
        os.utime(folder, (0, 0))
    scanner, read, defect = Scanner(machine), [], binaries.defect
    inventory.from_settings(machine, scanner)
    if added:
        write(tmp_path / "cuda/lib64/libcublas.so.12")
    monkeypatch.setattr(binaries, "defect", lambda *args: read.append(args) or defect(*args))
    pieces = inventory.discover(machine, plain_target(), Driver(), scanner).found
    assert bool(read) == added == any(piece.kind == "cublas" for piece in pieces)


WINDOWS = {"platform": "win32"}


@pytest.mark.parametrize(
    "files, facts",
    [
        (("bin/cudart64_110.dll", "bin/cudart64_12.dll", "lib/x64/cudadevrt.lib"), WINDOWS),
        (("lib/libcudart.so.11.0", "lib/libcudart.so.12", "lib/libcudadevrt.a"), {}),
    ],
)
def test_wheels_of_cuda_12_installed_over_those_of_11(files, facts, tmp_path):
    site = tmp_path / "site"
    nvvm = "bin/nvvm64_40_0.dll" if facts else "lib64/libnvvm.so"
    for file in (nvvm, "libdevice/libdevice.10.bc"):
        write(site / "nvidia/cuda_nvcc/nvvm" / file, "12.9")
    for file in (*files, "include/cuda_runtime.h"):
        write(site / "nvidia/cuda_runtime" / file)
    for part in ("nvcc", "runtime"):
        for release in ("cu11-11.8.89", "cu12-12.9.79"):
            (site / f"nvidia_cuda_{part}_{release}.dist-info").mkdir()
    plan = decide(host(tmp_path, **facts), plain_target(), Driver("", (13, 0)))
    assert {plan.version(kind) for kind in ("nvvm", "cudart", "cudadevrt", "headers")} == {(12, 9)}


def test_a_folder_named_after_the_wheel_is_not_taken_for_the_drivers(tmp_path):
    toolkit(tmp_path / "nvidia-nvvm-13.5", "13.5")
    machine = host(tmp_path, environ={"CUDA_HOME": str(tmp_path / "nvidia-nvvm-13.5")})
    assert decide(machine, plain_target(), Driver()).pieces["nvvm"].version == (13, 5)


def test_below_a_named_root_an_unknown_layout_is_searched_to_a_bound(tmp_path):
    for root, depth in (("near", "odd/x"), ("far", "a/b/c/d/e/f/g")):
        for name in ("compiler/libnvvm.so.4", "share/bc/libdevice.10.bc"):
            write(tmp_path / root / depth / name)
        decision = decide(
            host(tmp_path, environ={"CUDA_HOME": str(tmp_path / root)}), plain_target(), Driver()
        )
        assert decision.is_complete == (root == "near") == (not decision.facts.findings)


@pytest.mark.parametrize(
    "on_path, mode, trusted", [(True, 0o775, True), (True, 0o777, False), (False, 0o775, False)]
)
def test_a_clusters_module_is_trusted_unless_everyone_can_write_to_it(
    on_path, mode, trusted, tmp_path, monkeypatch
):
    root, stat = tmp_path / "sw/cuda", os.stat
    toolkit(root, "12.4")
    write(root / "bin/nvcc")
    root.chmod(mode)

    def owned_by_another(path, **options):
        found = list(stat(path, **options))
        found[4:6] = [54321, 54321] if str(path).startswith(str(tmp_path / "sw")) else found[4:6]
        return os.stat_result(found)

    monkeypatch.setattr(os, "stat", owned_by_another)
    environ = {"LD_LIBRARY_PATH": f"{root}/lib64", "PATH": f"{root}/bin" if on_path else ""}
    assert decide(host(tmp_path, environ=environ), plain_target(), Driver()).is_complete == trusted
