import os
import shutil
import stat

import pytest

from ..trees import RELEASED, sample


@pytest.fixture
def command(python, tmp_path):
    """Runs one of ours under a strict umask, in an environment whose site-packages is tmp_path."""

    def run(*words):
        program = f"""
import os, sys, sysconfig
os.umask(0o077)
sysconfig.get_path = lambda name: {str(tmp_path)!r}
from numba_bootstrap.__main__ import main
sys.exit(main({words!r}))
"""
        return python("-c", program)

    return run


def test_every_user_can_read_the_autoload_file(command, tmp_path):
    assert command("enable").returncode == 0
    files = list(tmp_path.glob("numba_bootstrap_autoload.*"))
    assert files and all(os.stat(file).st_mode & stat.S_IROTH for file in files)


@pytest.mark.parametrize("release, number", [("0.1.0", 1), ("0.2.0", 2), ("0.3.0", 3)])
@pytest.mark.parametrize("words", sample([["run", "-c", "pass"], ["explain"]], 2), ids=str)
def test_a_command_replaces_an_outdated_autoload_file_and_says_so(
    release, number, words, command, tmp_path
):
    assert "autoload" not in command(*words).output and not list(tmp_path.iterdir())
    shutil.copy(RELEASED / release / "numba_bootstrap_autoload.pth", tmp_path)
    assert f"outdated format {number}, and has been replaced" in command(*words).stderr
    renewed = {file: file.read_text() for file in tmp_path.iterdir()}
    assert "autoload" not in command(*words).output
    command("enable")
    assert renewed == {file: file.read_text() for file in tmp_path.iterdir()}
