import signal
import subprocess
import sys

import pytest

from ...support.cache import REPO
from ...support.machine import wait_for


def test_a_time_out_is_not_blamed_on_numba(python):
    output = python("-m", "numba_bootstrap", "doctor", "--timeout", "0.01").stdout
    assert "no answer within 0.01 s" in output and "reinstall" not in output


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_doctor_leaves_no_child(stop, tmp_path):
    (tmp_path / "numba.py").write_text(
        f"import fcntl, time; f = open('{tmp_path}/pid', 'a'); fcntl.flock(f, 1); f.write('1'); f.flush(); time.sleep(60)"
    )
    environ = {"PYTHONPATH": f"{REPO}:{tmp_path}", "NUMBA_CUDA_DRIVER": "0"}
    with subprocess.Popen(
        [sys.executable, "-m", "numba_bootstrap", "doctor"], env=environ
    ) as process:
        wait_for(tmp_path / "pid")
        process.send_signal(stop)
    assert (
        subprocess.run(["flock", "-w", "10", tmp_path / "pid", "true"], check=False).returncode == 0
    )
