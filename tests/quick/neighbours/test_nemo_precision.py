"""The upcast of NeMo's bfloat16 logits, on a loss and a tensor of the test's own."""

import pytest

PROGRAM = """
import sys, types, numba_bootstrap
class Tensor:
    is_cuda, dtype, __cuda_array_interface__ = True, "bfloat16", {{"typestr": {typestr!r}}}
    detach = lambda self: self
    float = lambda self: types.SimpleNamespace(dtype="float32")
sys.modules["torch"] = types.SimpleNamespace(bfloat16="bfloat16")
from nemo.collections.asr.parts.numba.rnnt_loss import rnnt_pytorch as nemo
nemo.takes = {takes!r}
for _ in range(2):
    nemo.RNNTLossNumba().forward(Tensor())
print(*nemo.given)
"""
LOSS = """
given = []
class RNNTLossNumba:
    def forward(self, acts):
        given.append(acts.dtype)
        assert acts.dtype in takes
"""


@pytest.mark.parametrize(
    "typestr, takes, given",
    [
        ("<V2", ["float32"], "bfloat16 float32 float32"),
        ("<V2", ["float32", "bfloat16"], "bfloat16 bfloat16"),
        ("<f2", ["float32", "bfloat16"], "float32 float32"),
    ],
    ids=["stock fails", "stock works", "stock misreads them"],
)
def test_logits_are_upcast_only_where_stock_cannot_take_them(
    typestr, takes, given, python, tmp_path
):
    folder = tmp_path / "nemo/collections/asr/parts/numba/rnnt_loss"
    folder.mkdir(parents=True)
    (folder / "rnnt_pytorch.py").write_text(LOSS)
    program = PROGRAM.format(typestr=typestr, takes=takes)
    assert python("-c", program, NUMBA_CUDA_USE_NVIDIA_BINDING=1).output == f"{given}\n"
