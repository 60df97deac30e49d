from numba_bootstrap._core import packages
from numba_bootstrap._install import distributions

from ..trees import host


def test_names_are_normalised_and_the_first_folders_newest_record_wins(tmp_path):
    records = (
        "a/Nvidia_NVVM-13.9.1",
        "a/nvidia_nvvm-13.10.0",
        "b/nvidia_nvvm-14.0",
        "b/ast.canopy-1",
    )
    for record in records:
        (tmp_path / f"{record}.dist-info").mkdir(parents=True)
    machine = host(tmp_path, ["a", "b"])
    assert distributions.versions(machine) == {"nvidia-nvvm": "13.10.0", "ast-canopy": "1"}
    assert packages.versions(machine.path, "nvidia-nvvm", "nvidia") == {"nvidia-nvvm": "13.10.0"}
