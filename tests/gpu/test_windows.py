"""Windows programs and DLLs, under Wine, on Linux's driver."""

import pytest

from ..support.machine import has_gpu
from . import windows

pytestmark = pytest.mark.skipif(not has_gpu(), reason="this machine has no NVIDIA GPU")
# Stock Numba finds their toolkit, and reaches the driver through ctypes.
CRASHING = [s for s in windows.SET_UPS if str(s) == "numba 0.61.2, conda 12.9"]


@pytest.mark.parametrize("setup", windows.SET_UPS, ids=str)
def test_a_set_up_passes_with_the_import_or_after_fix(setup):
    result = windows.examine(setup, real=True)
    assert not result["wrong"], "\n".join(f"{k}: {v}" for k, v in result["wrong"].items())
    assert "access violation" in result["stock"] or setup not in CRASHING
