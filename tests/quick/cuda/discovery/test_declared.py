import pytest

from numba_bootstrap._cuda.discovery import declared

NAMES = {
    "7.5; sm_75; 75; compute_75; T4; Tesla T4; 'tesla-t4'; NVIDIA GeForce RTX 2080 Ti; Quadro RTX 5000; GTX 1650": (
        7,
        5,
    ),
    "A100; NVIDIA A100-SXM4-80GB; NVIDIA A100 80GB PCIe; GPU 0: NVIDIA A30 (UUID: GPU-t4)": (8, 0),
    "A10G; NVIDIA RTX A6000; NVIDIA RTX A1000 Laptop GPU; rtx3090; NVIDIA GeForce RTX 3050 Laptop GPU": (
        8,
        6,
    ),
    "L4; NVIDIA L40S; NVIDIA RTX 5000 Ada Generation; NVIDIA GeForce RTX 4090 D": (8, 9),
    "sm_90a; NVIDIA H100 80GB HBM3; NVIDIA GH200 480GB; H200": (9, 0),
    "Tesla V100-SXM2-16GB; Tesla V100S-PCIE-32GB": (7, 0),
    "sm_120; 12.0; NVIDIA GeForce RTX 5090; NVIDIA RTX PRO 6000 Blackwell Server Edition": (12, 0),
    "NVIDIA B200; sm_100": (10, 0),
}


@pytest.mark.parametrize("names", NAMES)
def test_a_gpu_by_any_of_its_names(names):
    assert {gpu.capability for gpu in declared.gpus(names)} == {NAMES[names]}


def test_a_driver_by_any_of_its_names():
    assert {d.cuda for d in declared.drivers('535, 535.104.05,12.2, R535,"537.13"')} == {(12, 2)}
