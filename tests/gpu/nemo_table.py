"""NeMo's losses on each target and in each awkward set-up, stock beside bootstrapped.

python -m tests.gpu.nemo_table
"""

import glob
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from ..support.tables import last_error, markdown
from . import targets

TOLERANCES = {"rnnt": 1e-4, "rnnt fp16": 1e-2, "multi-blank": 1e-4, "tdt": 1e-4}
_STUBS = [*glob.glob("/usr/local/cuda/lib64/stubs"), os.environ.get("LD_LIBRARY_PATH", "")]
SET_UPS = {
    "as installed": {},
    "system toolkit hidden": {"hide_toolkit": True, "CUDA_HOME": None},
    "stubs first": {"LD_LIBRARY_PATH": os.pathsep.join(_STUBS)},
    "stale CUDA_HOME": {"CUDA_HOME": "/usr/local/cuda-10.2"},
    "binding variable 1": {"NUMBA_CUDA_USE_NVIDIA_BINDING": "1"},
}


def cell(target, set_up, line):
    """Whether every loss of every NeMo is right, and what to print."""
    folders = [targets.package(f"nemo {version}") for version in targets.NEMO]
    program = f"{line}\nimport runpy; runpy.run_path('tests/gpu/programs/nemo_losses.py', run_name='__main__')"
    result = targets.run(target, "-c", program, *folders, OMP_NUM_THREADS=1, **SET_UPS[set_up])
    if result.returncode:
        return False, last_error(result)
    worst = {loss: max(errors[loss] for errors in result.value) for loss in TOLERANCES}
    right = all(
        errors[loss] < limit for errors in result.value for loss, limit in TOLERANCES.items()
    )
    fp16 = worst.pop("rnnt fp16")
    return right, f"{'right' if right else 'WRONG'}: {max(worst.values()):.0e}, fp16 {fp16:.0e}"


def main():
    if targets.why_not():
        sys.exit(targets.why_not())
    keys = [(target, set_up) for target in targets.TARGETS for set_up in SET_UPS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        booted = pool.map(lambda key: cell(*key, "import numba_bootstrap"), keys)
        stock = pool.map(lambda key: cell(*key, ""), keys)
        rows = list(zip(keys, stock, booted))
    print(
        markdown(
            ["target", "set-up", "stock", "with the import"], [[*k, s[1], b[1]] for k, s, b in rows]
        )
    )
    return 0 if all(booted[0] for _, _, booted in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
