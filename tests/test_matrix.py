import pytest

from . import matrix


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
