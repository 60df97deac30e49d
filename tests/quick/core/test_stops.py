import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from numba_bootstrap._core import stops

from ...support.cache import REPO
from ...support.machine import wait_for
from ..trees import sample

# As on a busy machine, where the installer is well under way before `Popen` returns.
SLOW_START = """
import os, subprocess, time
class Slow(subprocess.Popen):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        while not os.path.exists("sent"):
            time.sleep(0.02)
subprocess.Popen = Slow
"""


@pytest.mark.parametrize("start", sample(["", SLOW_START], 2), ids=["as it runs", "as it starts"])
@pytest.mark.parametrize(
    "stop, send", [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill), (signal.SIGHUP, os.kill)]
)
def test_a_stopped_fix_lets_the_installer_roll_back(stop, send, start, tmp_path):
    installer = f"""
import pathlib, time
try:
    pathlib.Path("{tmp_path}/started").write_text("yes")
    for _ in range(600):
        time.sleep(0.1)
except KeyboardInterrupt:
    time.sleep(0.5)
    pathlib.Path("{tmp_path}/rolled-back").touch()
"""
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # and `nohup` this one
from numba_bootstrap.__main__ import main
from numba_bootstrap._cli import fix
fix.run = lambda options: fix.stops.run_to_its_end([sys.executable, "-c", {installer!r}], None)
sys.exit(main(["fix"]))
"""
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(REPO)}, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", start + program], **options) as process:
        wait_for(tmp_path / "started")
        send(process.pid, stop)
        (tmp_path / "sent").touch()
    assert process.returncode == 128 + stop and (tmp_path / "rolled-back").exists()


def test_a_command_and_its_children_end_at_the_time_limit(tmp_path):
    line = "echo begun; sleep 60 & echo $! > child; wait"
    status, output = stops.run_quietly(line, os.environ, str(tmp_path), 0.5)
    assert status and output.split() == [
        "begun",
        "TimeoutError:",
        "no",
        "end",
        "within",
        "0.5",
        "s",
    ]
    state = Path("/proc", (tmp_path / "child").read_text().strip(), "status")
    assert not state.exists() or "sleeping" not in state.read_text()
