"""`explain`, against the sources that are complete: NVIDIA's headers, and the targets' code."""

import re

import pytest

from numba_bootstrap._explain import statuses
from numba_bootstrap._explain.cases import find_cases

from ..census import setups
from ..support import cache, installs, raises

HEADERS = {
    statuses.DRIVER: ("cuda.h", "[{0}] Call to cuMemcpy results in UNKNOWN_CUDA_ERROR"),
    statuses.NVVM: ("nvvm.h", "nvvm error {0}"),
    statuses.NVRTC: ("nvrtc.h", "NVRTC returned {0}"),
    statuses.NVJITLINK: ("nvJitLink.h", "nvJitLink error: {0}"),
}
# The first and the last release of each shape. `--full` reads them all.
SOME = ("numba==0.57.1", "numba==0.61.2", f"numba=={installs.NEWEST_NUMBA}", "numba-cuda==0.4.0",
        "numba-cuda==0.16.0", f"numba-cuda=={installs.NEWEST_NUMBA_CUDA}",
        "numba-cuda-mlir==0.6.1")  # fmt: skip


def declared_in(header, library):
    """The number of each status in a header. As in C, one without a value follows the last."""
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", header.read_text("utf-8", "replace"))
    numbers, number = {}, 0
    for name, value in re.findall(rf"{library}(\w+)\s*(?:=\s*([0-9]+))?\s*[,}}]", text):
        number = numbers[name] = int(value) if value else number + 1
    return numbers


@pytest.mark.parametrize("library", HEADERS)
def test_every_status_is_known_by_its_name_and_by_its_number(library):
    name, by_number = HEADERS[library]
    wheels = map(cache.wheels, installs.toolkit_wheels("13.5", linker=True))
    declared = declared_in(next(h for wheel in wheels for h in wheel.rglob(name)), library)
    assert len(declared) >= 10
    for status, number in declared.items():
        for text in (f"Error: {library}{status} at line 7", by_number.format(number)):
            (case,) = find_cases([text])
            assert case.fault is statuses.STATUSES[library, number][1], text
            assert statuses.STATUSES[library, number][0] == status


def unexplained(release):
    is_old = re.match(r"numba==0\.5[78]", release)
    site = setups.layer(release, setups.OLDER_PYTHON if is_old else setups.PYTHON)
    errors = set(raises.while_setting_up(site))
    assert len(errors) > 10
    return {error for error in errors if not find_cases([error])}


@pytest.mark.parametrize("release", SOME)
def test_every_error_that_a_target_raises_as_it_sets_up_is_known(release):
    assert unexplained(release) == set()


@pytest.mark.full
def test_those_of_every_release_are_known():
    releases = {f"{setup.package}=={setup.version}" for setup in setups.everything("0")}
    assert {error for release in releases for error in unexplained(release)} == set()
