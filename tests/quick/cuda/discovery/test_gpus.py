import pytest

from numba_bootstrap._cuda.discovery import gpus
from numba_bootstrap._cuda.discovery.gpus import Gpu

from ...trees import host


@pytest.mark.parametrize(
    "visible, by_bus, in_any_order",
    [(None, "AB", "AB"), ("1", "B", "AB"), ("GPU-b,0", "BA", "AB"), ("GPU-b", "B", "B"),
     ("", "", ""), ("-1", "", ""), ("0,7,1", "A", "AB")],
)  # fmt: skip
def test_a_number_may_mean_any_of_unlike_gpus(visible, by_bus, in_any_order, tmp_path):
    def names(second=(8, 6), **environ):
        environ.update({} if visible is None else {"CUDA_VISIBLE_DEVICES": visible})
        listed = [Gpu("A", (6, 1), "GPU-aa"), Gpu("B", second, "GPU-bb")]
        return "".join(gpu.name for gpu in gpus.visible(host(tmp_path, environ=environ), listed))

    assert names(CUDA_DEVICE_ORDER="PCI_BUS_ID") == names(second=(6, 1)) == by_bus
    assert names() == in_any_order
