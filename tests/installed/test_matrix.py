import pytest

from .. import matrix
from ..support.programs import LOAD


@pytest.mark.parametrize(
    "cell",
    [
        pytest.param(cell, marks=[] if cell in matrix.QUICK else pytest.mark.full)
        for cell in matrix.CELLS
    ],
    ids=str,
)
def test_a_cell_compiles_or_is_explained_and_comes_to_no_harm(cell):
    assert matrix.examine(cell)[2] == ""


@pytest.mark.full
@pytest.mark.parametrize(
    "cell", [c for c in matrix.CELLS if matrix.can_work(c) and not c.windows], ids=str
)
def test_a_cell_links_for_a_driver_and_passes_the_selftest(cell, gpu):
    python = cell.get()
    assert python.booted(LOAD, **gpu()).value == "GeForce RTX 3050"
    result = python.cli("selftest")
    assert result.returncode == 0, result.output
