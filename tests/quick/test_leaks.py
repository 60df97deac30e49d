"""What must not reach a bug report, a record or a terminal."""

import json
import os
import subprocess

import pytest

from numba_bootstrap._cli.home import masked
from numba_bootstrap._cli.shells import SHELLS
from numba_bootstrap._core.host import Host

from .trees import toolkit

DOCTOR = ("-m", "numba_bootstrap", "doctor", "--timeout", "0.01")
CODES = "\x1b]0;title\x07\x1b[2J\x08\x9b\u202e\r"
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


@pytest.mark.parametrize("home", ["disk/zoë x", "link/zoë x/", "alias", "disk//zoë x/../zoë x"])
@pytest.mark.parametrize(
    "path", ["disk/zoë x", "link/zoë x", "alias", "disk//./zoë x", "disk/other/../zoë x"]
)
def test_the_home_folder_is_masked_however_it_is_spelled(home, path, tmp_path):
    for name in ("zoë x", "other", "zoë x2"):
        (tmp_path / "disk" / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to("disk")
    (tmp_path / "alias").symlink_to("disk/zoë x")
    host, path = Host(environ={"HOME": f"{tmp_path}/{home}"}, prefix=""), f"{tmp_path}/{path}"
    other = f"{tmp_path}/disk/zoë x2/env"
    text = f"PATH=/bin:{path}/bin:{path} in '{path}', {path}. Not {other}"
    assert masked(host, text) == f"PATH=/bin:~/bin:~ in '~', ~. Not {other}"


def test_a_home_that_the_terminal_cannot_spell_is_masked(python, tmp_path):
    home = tmp_path / "zoë"
    toolkit(home / "cuda", "12.4")
    machine = {"HOME": home, "CUDA_HOME": home / "cuda", "PYTHONIOENCODING": "ascii"}
    output = python(*DOCTOR, "--markdown", **machine).stdout
    assert "~/cuda/nvvm" in output and "zo\\xeb" not in output


@pytest.mark.parametrize(
    "words",
    [DOCTOR, (*DOCTOR, "--markdown"), (*DOCTOR[:2], "fix", "--dry-run", *DOCTOR[3:]),
     (*DOCTOR[:2], "env"), (*DOCTOR[:2], "env", "--shell", "fish"),
     ("-c", "import numba_bootstrap, numba.cuda; print(numba_bootstrap.status())")],
    ids=lambda words: " ".join(words)[-30:],
)  # fmt: skip
def test_no_control_code_of_a_path_reaches_the_terminal(words, python, tmp_path):
    toolkit(tmp_path / f"cuda{CODES}x", "12.4")
    machine = {"CUDA_HOME": tmp_path / f"cuda{CODES}x", "CUDA_PATH": f"/gone{CODES}x"}
    output = python(*words, NUMBA_BOOTSTRAP_DEBUG=1, **machine).output
    assert "\\x1b" in output and output.replace("\n", "").isprintable()


def test_the_shell_still_gets_such_a_path_whole():
    line = SHELLS["bash"]("A", f"it's {CODES}1")
    shown = subprocess.check_output(["bash", "-c", f'{line}; printf %s "$A"'])
    assert line.isprintable() and os.fsdecode(shown) == f"it's {CODES}1"
