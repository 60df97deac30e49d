import pytest

from numba_bootstrap._cuda import registry
from numba_bootstrap._cuda.loaded_target import Cuda, files_for
from numba_bootstrap._runtime.attachment import Attachment
from numba_bootstrap._runtime.repair import backends_repairs
from numba_bootstrap._runtime.session import Session

from ..trees import host, installed

RELEASES = [
    *(("built-in", f"0.{minor}.0") for minor in range(56, 71)),
    *(("numba-cuda", f"0.{minor}.18") for minor in range(33)),
    ("numba-cuda-mlir", "0.6.1"),
]


@pytest.mark.parametrize("name, version", RELEASES)
@pytest.mark.parametrize("numba", [(0, 63, 0), (0, 68, 1)])
def test_no_repair_that_is_left_unloaded_concerns_the_target(name, version, numba, tmp_path):
    machine = host(tmp_path)
    target = installed(machine, name, version, folder="/gone", numba=numba[:2], numba_release=numba)
    cuda = Cuda(Attachment(Session(), machine, target.module), target)
    early = [file for file, (when, _) in registry.REPAIRS.items() if when == registry.START]
    left = backends_repairs("cuda", registry.REPAIRS.keys() - {*early, *files_for(cuda)})
    assert left and [repair.code for repair in left if not cuda.is_spared(repair)] == []
