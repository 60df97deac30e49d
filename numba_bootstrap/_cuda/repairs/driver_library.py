"""Loads the real driver. https://github.com/numba/numba/issues/8985 and /9032"""

import contextlib
import ctypes

from ..._core import loader
from ..._core.files import same_file
from ..._faults import BY_IMPORT, Fault, FixedBy
from ..._faults.settings import too_late
from ..._runtime.repair import Repair
from ..discovery import driver
from ..loaded_target import Cuda

WRONG_DRIVER = Fault("driver-library", fixed_by=FixedBy.IMPORT,
    effect="Numba does not find the right driver",
    cause="A toolkit's stub or an image's old `compat` library is first on the loader's path, or "
    "in WSL a native driver hides Windows'.",
    fix="loads the real driver",
    causes=(
        ("A toolkit's `stubs` folder hides the driver", "`nvidia-smi` works there", BY_IMPORT),
        ("There is no driver, and only a toolkit's stub",
         "`nvidia-smi` fails there", "install NVIDIA's driver; pass `--gpus all`"),
    ),
    errors=("CUDA_ERROR_STUB_LIBRARY", "CudaAPIError: [34]",
            'Function "cuInit" not found', "CUDA driver is a stub library"))  # fmt: skip


def _numba_would_miss_it(cuda: Cuda) -> bool:
    assigned = getattr(cuda.config, "CUDA_DRIVER", "")  # in code, or in .numba_config.yaml
    if assigned not in ("", cuda.host.environ.get(driver.SETTING), cuda.driver.path):
        return False
    if cuda.is_switched_off:
        return False
    file = cuda.settled_driver()
    hidden = bool(file.path) and not file.final and not cuda.host.windows
    return bool(file.findings or (file.path and file.passed_over)) or hidden


REPAIR = Repair(WRONG_DRIVER, needed=_numba_would_miss_it)
REPAIR.reads("config", "CUDA_DRIVER")
REPAIR.reads(".cudadrv.driver", "driver")


@REPAIR.before(".cudadrv.driver")  # which opens the driver as it executes
def _name_the_driver(cuda: Cuda) -> bool:
    if not _numba_would_miss_it(cuda):
        return False
    file = cuda.driver
    cuda.session.patches.change(cuda.config, "CUDA_DRIVER", file.path)
    _load(file.path)  # cuda-python, cudart and torch ask by name, and get the one loaded first
    first = loader.loaded(cuda.host, "libcuda.so.1", "nvcuda.dll")
    if any(same_file(first, wrong) for wrong, _ in file.passed_over):
        cuda.session.record([too_late(f"The wrong driver, {first}, was loaded")])
    elif file.passed_over:
        cuda.applied(REPAIR, f"{file.path} is loaded, since {' '.join(file.passed_over[0])}")
    else:
        cuda.applied(REPAIR, f"the driver is {file.path or 'left to the loader'}")
    return True


@REPAIR.when_ready
def _open_it_again(cuda: Cuda) -> None:
    """After a late import, reopen Numba's driver unless it is started. This has no undo."""
    numbas = cuda.loaded(".cudadrv.driver").driver
    if cuda.late and _name_the_driver(cuda) and vars(numbas)["pid"] is None:
        for name in [name for name in vars(numbas) if name.startswith("cu")]:
            delattr(numbas, name)
        numbas.__init__()


def _load(path: str) -> None:
    with contextlib.suppress(OSError):  # Numba meets the same error, and reports it
        if path:
            ctypes.CDLL(path)
