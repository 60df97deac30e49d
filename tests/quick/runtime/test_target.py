"""What is known of a release before it loads: by its version, by its source, or not at all."""

import pytest

from numba_bootstrap._cuda.discovery import traits

from ..trees import host, installed

SOURCE = """
pathfinder.load_nvidia_dynamic_lib(
    "nvvm"
)
nvrtcGetSupportedArchs, nvjitlink
"""


def read(tmp_path, version, source):
    (tmp_path / "site/numba_cuda_mlir-0.6.1.dist-info").mkdir(parents=True)
    (tmp_path / "target/cudadrv").mkdir(parents=True)
    (tmp_path / "target/cudadrv/anywhere.py").write_text(source)
    return installed(host(tmp_path), "numba-cuda", version, folder=str(tmp_path / "target"))


@pytest.mark.parametrize(
    "version, search, needs_nvrtc",
    [
        ("0.0.17.1", "classic", False),
        ("0.9.0", "wheels", False),
        ("0.16.0rc1", "wheels", True),
        ("0.26.0.dev3+g12", "pathfinder", True),
    ],
)
def test_a_published_release_is_known_without_its_source(tmp_path, version, search, needs_nvrtc):
    found = read(tmp_path, version, "")
    assert found.recognised and found.needs_nvrtc == needs_nvrtc
    assert (found.searches_wheels, found.uses_pathfinder) == (
        search != "classic",
        search == "pathfinder",
    )


@pytest.mark.parametrize("version", ["0.31.0", "1.0", "0+untagged", "0+untagged.20.g1"])
def test_a_later_release_is_known_by_its_marks(tmp_path, version):
    found = read(tmp_path, version, SOURCE)
    assert found.recognised and found.uses_nvjitlink and found.uses_pathfinder
    assert found.has(traits.CALLS_V2_SYMBOLS) is False


@pytest.mark.parametrize("gone", ["load_nvidia_dynamic_lib", "nvrtcGetSupportedArchs", "nvjitlink"])
def test_a_later_release_without_a_mark_is_unknown(tmp_path, gone):
    assert not read(tmp_path, "0.31.0", SOURCE.replace(gone, "other")).recognised
