import json

import pytest

DOCTOR = ("-m", "numba_bootstrap", "doctor", "--timeout", "0.01")
STORE = """
import numba_bootstrap
from numba_bootstrap._core.host import Host
from numba_bootstrap._doctor import record
record.store(Host.current(), numba_bootstrap.status().to_dict())
"""


@pytest.mark.parametrize("form", ["--markdown", "--json"])
def test_only_known_variables_have_their_values_stored_or_shown(form, python, tmp_path):
    names = [f"{start}TOKEN" for start in ("NUMBA_", "NUMBAPRO", "CUDA_", "ROCM_", "HSA_", "HIP_")]
    python("-c", STORE, CUDA_LAUNCH_BLOCKING=1, **dict.fromkeys(names, "hunter2"))
    (file,) = tmp_path.rglob("selftest-*.json")
    assert "hunter2" not in file.read_text()
    record = json.loads(file.read_text())
    record["facts"]["variable CUDA_MIRROR"] = "https://me:hunter2@example.org"  # as 0.3.0 stored it
    file.write_text(json.dumps(record))
    output = python(*DOCTOR, form, **dict.fromkeys([*names[1:], "HIP_KEY"], "hunter3")).output
    assert "hunter" not in output and "CUDA_TOKEN" not in output
    for change in ("BLOCKING: 1 -> none", "NUMBA_TOKEN: set -> none", "HIP_KEY: none -> set"):
        assert change in output
