import pytest

from numba_bootstrap._cuda.discovery.gpus import Driver

from ...trees import decide, host, plain_target, write

WINDOWS = {"platform": "win32"}
CUDA_13 = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0"
HPC = "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/12.4"
LAYOUTS = {
    "conda cudatoolkit": ("env/lib/libnvvm.so.4", "env/lib", "env/lib/libcudart.so.12", {}),
    "conda, targets": ("env/nvvm/lib64/libnvvm.so.4", "env/nvvm/libdevice", "env/targets/x86_64-linux/lib/libcudart.so.12", {}),
    "conda cudatoolkit, Windows": ("env/Library/bin/nvvm64_40_0.dll", "env/Library/bin", "env/Library/bin/cudart64_12.dll", WINDOWS),
    "a hand-made copy": ("env/Library/bin/nvvm.dll", "env/Library/bin", "env/Library/bin/cudart64_12.dll", WINDOWS),
    "installer, Windows, no variable": (f"{CUDA_13}/nvvm/bin/x64/nvvm64_40_0.dll", f"{CUDA_13}/nvvm/libdevice", f"{CUDA_13}/bin/x64/cudart64_13.dll", WINDOWS),
    "Debian": ("usr/lib/x86_64-linux-gnu/libnvvm.so.4", "usr/lib/cuda/nvvm/libdevice", "usr/lib/x86_64-linux-gnu/libcudart.so.12", {}),
    "Debian on Arm": ("usr/lib/aarch64-linux-gnu/libnvvm.so.4", "usr/lib/nvidia-cuda-toolkit/libdevice", "usr/lib/aarch64-linux-gnu/libcudart.so.12", {"machine": "aarch64"}),
    "installer, Windows on Arm": (f"{CUDA_13}/nvvm/bin/arm64/nvvm64_40_0.dll", f"{CUDA_13}/nvvm/libdevice", f"{CUDA_13}/bin/arm64/cudart64_13.dll", WINDOWS),
    "Nix": ("opt/cuda/nvvm/lib/libnvvm.so.4", "opt/cuda/nvvm/libdevice", "opt/cuda/lib/libcudart.so.12", {}),
    "Arch": ("opt/cuda/nvvm/lib64/libnvvm.so.4", "opt/cuda/nvvm/libdevice", "opt/cuda/lib64/libcudart.so.12", {}),
    "Jetson": ("usr/local/cuda-12.2/nvvm/lib64/libnvvm.so.4", "usr/local/cuda-12.2/nvvm/libdevice", "usr/local/cuda-12.2/targets/aarch64-linux/lib/libcudart.so.12", {"machine": "aarch64"}),
    "HPC SDK": (f"{HPC}/nvvm/lib64/libnvvm.so.4", f"{HPC}/nvvm/libdevice", f"{HPC}/lib64/libcudart.so.12", {}),
    "a module, by its nvcc": ("sw/a/nvvm/lib64/libnvvm.so.4", "sw/a/nvvm/libdevice", "sw/a/lib64/libcudart.so.12", {}),
    "a module, by the loader's path": ("sw/b/nvvm/lib64/libnvvm.so.4", "sw/b/nvvm/libdevice", "sw/b/lib64/libcudart.so.12", {}),
    "torch's cudart, Windows": ("site/nvidia/cuda_nvcc/nvvm/bin/nvvm64_40_0.dll", "site/nvidia/cuda_nvcc/nvvm/libdevice", "site/torch/lib/cudart64_12.dll", WINDOWS),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_found(layout, tmp_path):
    nvvm, libdevice, cudart, facts = LAYOUTS[layout]
    files = {"nvvm": nvvm, "libdevice": f"{libdevice}/libdevice.10.bc", "cudart": cudart}
    for file in (
        *files.values(),
        "env/conda-meta/history",
        "sw/a/bin/nvcc",
        "site/torch/__init__.py",
    ):
        write(
            tmp_path / file,
            "13.0" if "v13" in nvvm else "12.4",
            machine=facts.get("machine", "x86_64"),
        )
    variables = {
        "PATH": "sw/a/bin",
        "LD_LIBRARY_PATH": "sw/b/lib64",
        "PROGRAMFILES": "Program Files",
    }
    environ = {name: str(tmp_path / value) for name, value in variables.items()}
    pieces = decide(host(tmp_path, environ=environ, **facts), plain_target(), Driver()).pieces
    assert {kind: piece.path for kind, piece in pieces.items()} == {
        k: str(tmp_path / f) for k, f in files.items()
    }
