import pytest

from ..trees import toolkit

DOCTOR = ("-m", "numba_bootstrap", "doctor", "--timeout", "0.01")
CODES = "\x1b]0;title\x07\x1b[2J\x08\x9b\u202e\r"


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
