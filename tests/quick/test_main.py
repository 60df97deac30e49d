import errno
import os
import subprocess
import sys

import pytest

from ..support.cache import REPO
from .trees import sample


@pytest.mark.parametrize("command", sample([["doctor"], ["fix"], ["env"]], 2))
def test_no_command_runs_a_file_of_the_current_folder(command, python, tmp_path):
    for name in ("queue", "json", "argparse", "struct", "ctypes", "numpy"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    result = python("-m", "numba_bootstrap", *command)
    assert not (tmp_path / "ran").exists() and "Traceback" not in result.output


@pytest.mark.parametrize("redirect, said", [(">&-", ""), (">/dev/full", os.strerror(errno.ENOSPC))])
def test_a_closed_or_full_stdout_gives_no_traceback(redirect, said):
    command = [
        "sh",
        "-c",
        f'"$0" -m numba_bootstrap doctor --json --timeout 0.01 {redirect}',
        sys.executable,
    ]
    errors = subprocess.run(command, capture_output=True, text=True, cwd=REPO, check=False).stderr
    assert errors == (said and f"numba-bootstrap: cannot write the output: {said}\n")
