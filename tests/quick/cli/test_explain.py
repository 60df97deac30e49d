"""`explain`, on logs as people save them."""

import json
import random

import pytest

from ...support.cache import REPO
from .. import logs
from ..saved import FORMS_OF_LOGS
from ..trees import sample

PTX = "ptxas application ptx input, line 9; fatal : Unsupported .version 8.7; current version is '8.4'"
LOG = f"epoch 1\nLinkerError: [222] Call to cuLinkAddData results in CUDA_ERROR_UNSUPPORTED_PTX_VERSION\n{PTX}\n"


@pytest.mark.parametrize("form", FORMS_OF_LOGS)
def test_a_log_is_explained_with_what_its_numbers_tell(form, cli):
    status, output = cli("explain", FORMS_OF_LOGS[form](LOG))
    assert status == 0 and output.count("✗") == 1 and logs.REPAIRS in output
    assert "one for CUDA 12.4; libNVVM is from CUDA 12.8" in output
    assert "nvcc-cu12==12.4.*" in output


@pytest.mark.parametrize("form", sample(FORMS_OF_LOGS, 4))
@pytest.mark.parametrize("name", logs.OF_THE_SET_UP)
def test_a_fault_of_the_set_up_has_one_answer_in_every_form(name, form, cli):
    log, code, words = logs.OF_THE_SET_UP[name]
    status, output = cli("explain", FORMS_OF_LOGS[form](log))
    assert status == 0 and words in output, output
    (fault,) = json.loads(cli("explain --json", FORMS_OF_LOGS[form](log))[1])["faults"]
    assert (fault["code"], fault["repaired"]) == (code, logs.REPAIRS in output)
    assert fault["repaired"] == (name in logs.REPAIRED)


@pytest.mark.parametrize("form", sample(FORMS_OF_LOGS, 4))
@pytest.mark.parametrize("name", logs.OF_THE_PROGRAM)
def test_a_fault_of_the_program_is_told_from_the_set_ups(name, form, cli):
    log, code = logs.OF_THE_PROGRAM[name]
    status, output = cli("explain", FORMS_OF_LOGS[form](log))
    assert status == 1 and "Not a set-up fault" in output and "Next:" in output, output
    answer = json.loads(cli("explain --json", FORMS_OF_LOGS[form](log))[1])
    assert [fault["code"] for fault in answer["faults"]] == [code] and not answer["explained"]


@pytest.mark.parametrize(
    "text, expected",
    [
        (
            "cuInit results in CUDA_ERROR_SYSTEM_NOT_READY (802)",
            "nvidia-fabricmanager. The import cannot",
        ),
        ("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "reboot"),
        ("[218] CUDA_ERROR_INVALID_PTX", "refuses the PTX"),
        ("CUDA driver library cannot be found.", "--gpus all"),
        ("libnvvm : error: -arch=compute_61 is an unsupported option", "needs CUDA 12.9 or older"),
        ("libnvvm : error: -arch=compute_120 is an unsupported option", "needs CUDA 12.8 or later"),
        ("libnvvm : error: -arch=compute_50 is an unsupported option", "Numba's default"),
        ("ImportError: Numba needs NumPy 2.2 or less. Got NumPy 2.4.", '"numpy<2.3"'),
        ("Numba needs NumPy 1.22 or greater. Got NumPy 1.21.", 'install numba "numpy>=1.22"'),
        ("module 'numba.cuda.types' has no attribute 'NPDatetime'", "moved-types"),
    ],
)
def test_one_error_has_one_cause(text, expected, cli):
    output = cli("explain", text)[1]
    assert expected in output and output.count("✗") == 1


def test_it_says_where_it_knows_nothing_and_what_it_cannot_read(cli, python, tmp_path):
    (tmp_path / "numba.py").write_text("raise SystemExit")
    assert (
        cli("explain", "CUDA out of memory")[0] == 1 and "No known fault" in cli("explain", b"")[1]
    )
    missing = python("-m", "numba_bootstrap", "explain", "gone.log")
    assert missing.returncode == 2 and "cannot read 'gone.log'" in missing.stderr
    assert (
        "CUDA 12.4"
        in python(
            "-m", "numba_bootstrap", "explain", input=LOG, PYTHONPATH=f"{REPO}:{tmp_path}"
        ).stdout
    )


def test_no_control_code_reaches_the_terminal(cli):
    hostile = "\x1b]0;title\x07\x1bc\x08\x9b2J\u202e"
    output = cli("explain", f"{hostile} CUDA_ERROR_STUB_LIBRARY {hostile}")[1]
    assert "\\x9b" in output and output.replace("\n", "").isprintable()


@pytest.mark.parametrize("seed", range(len(logs.OF_THE_SET_UP)))
def test_an_error_is_found_anywhere_among_unrelated_tracebacks(seed, cli):
    log, code, _ = list(logs.OF_THE_SET_UP.values())[seed]
    other = logs.traceback(
        "AttributeError: 'Net' object has no attribute 'x'", "torch/__init__.py f"
    )
    steps = "step 1\n" * random.Random(seed).randrange(600, 800)
    before = other * 20 + steps
    (alone,), (among,) = (
        json.loads(cli("explain --json", text)[1])["faults"]
        for text in (log, before + log + steps + other)
    )
    assert (among["code"], among["line"]) == (code, alone["line"] + before.count("\n"))
