import sys

import pytest

from numba_bootstrap._install import history


@pytest.mark.parametrize(
    "python, spec, lacks",
    [
        (15, "numba<0.62", True),
        (14, "numba<0.63", True),
        (14, "numba<0.66", False),
        (13, "numpy<2.1,>=1.22", True),
        (12, "numba==0.53.1", True),
        (9, "numba==0.53.1", False),
        (9, "cuda-bindings==13.3.*", True),
        (16, "numba>0.68.1", False),  # a release that is yet to come
        (15, "coverage<7", False),  # a package that the table lacks
    ],
)
def test_a_requirement_lacks_wheels_only_where_the_table_is_sure(python, spec, lacks, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, python))
    assert history.lacks_wheels(spec) == lacks


@pytest.mark.parametrize("python, numba", [(12, (0, 62)), (14, (0, 63))])
def test_a_targets_contemporaries_are_those_that_this_python_can_have(python, numba, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, python))
    versions = {"numba-cuda": "0.20.1", "numba": "0.68.1", "numpy": "2.6.0", "cuda-core": "1.3.1"}
    found = history.contemporaries("numba-cuda", {**versions, "cuda-bindings": "12.8.0"})
    assert found == {"numba": numba, "numpy": (2, 3), "cuda-core": (0, 4), "cuda-bindings": (12, 9)}
