"""`run`, with scripts, modules and commands."""

import os
import signal
import subprocess
import sys
import zipapp

import pytest

from ...support.standins import script

SHOW = "import sys; print('numba_bootstrap' in sys.modules, sys.argv[1:]); sys.exit(5)\n"
SHOWN = "True ['-h', 'a b']\n"


@pytest.fixture
def run(python, tmp_path):
    (tmp_path / "train.py").write_text(SHOW)
    path = os.pathsep.join([str(tmp_path / "bin"), os.path.dirname(sys.executable), os.defpath])
    return lambda *words, **more: python("-m", "numba_bootstrap", "run", *words, PATH=path, **more)


@pytest.mark.parametrize(
    "words",
    ["python train.py", "-- python train.py", "launcher", "./train.sh", "train.sh", "./train",
     "env A=1 python train.py", "python -m train"],
)  # fmt: skip
def test_any_command_gets_the_import_and_keeps_its_status(words, run, tmp_path):
    for name in ("bin/launcher", "train.sh", "train"):
        script(tmp_path / name, 'exec python train.py "$@"')
    (tmp_path / "launcher").mkdir()
    result = run(*words.split(), "-h", "a b")
    assert (result.returncode, result.output) == (5, SHOWN)


@pytest.mark.parametrize(
    "words",
    ["train.py", "-u train.py", "-- train.py", "-m train", "bare", "other", "pips", "app", "app.pyz",
     "app.pyz/.", "true"],
)  # fmt: skip
def test_what_python_can_run_goes_to_this_python(words, run, tmp_path):
    for name in ("bare", "true"):
        (tmp_path / name).write_text(SHOW)
    (tmp_path / "other").write_text(f"#!/usr/bin/env python2\n{SHOW}")
    script(tmp_path / "pips", f"'''exec' /nowhere/python \"$0\" \"$@\"\n' '''\n{SHOW}")
    (tmp_path / "app").mkdir()
    (tmp_path / "app/__main__.py").write_text(SHOW)
    zipapp.create_archive(tmp_path / "app", tmp_path / "app.pyz")
    words = words.replace("/.", "/").split()
    result = run(*words, "-h", "a b")
    assert (result.returncode, result.output) == (5, SHOWN)


def test_a_script_of_bare_words_is_the_shells(run, tmp_path):
    script(tmp_path / "job", "pwd")
    assert run("./job").stdout == f"{tmp_path}\n"


def test_a_command_of_this_environment_needs_no_path(python, tmp_path):
    (tmp_path / "test_it.py").write_text("import sys\ndef test(): sys.modules['numba_bootstrap']")
    assert "1 passed" in python("-m", "numba_bootstrap", "run", "pytest").stdout


def test_a_signal_is_the_commands_own(run):
    assert run("sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM


def test_what_cannot_run_gets_a_clear_error(run, tmp_path):
    (tmp_path / "job.sh").write_text("#!/bin/sh\n")
    missing, refused = run("torchrunn"), run("./job.sh")
    assert missing.returncode == 2 and "'torchrunn' is no file, and no command" in missing.stderr
    assert refused.returncode == 126 and "Permission denied" in refused.stderr
    assert "can't open file" in run("gone.py").stderr


@pytest.mark.parametrize(
    "text",
    ["#!/usr/bin/perl\nprint('ran');", "#!/usr/bin/env perl\nprint('ran');", "printf ran",
     "#!/usr/bin/awk -f\nBEGIN { printf(\"ran\") }", "#!/bin/sh\nf() (printf ran)\nf",
     "# for python\nx=ran\nprintf $x"],
)  # fmt: skip
def test_another_languages_script_runs_as_it_does_from_a_shell(text, run, tmp_path):
    (tmp_path / "job").write_text(text)
    (tmp_path / "job").chmod(0o755)
    stock = subprocess.run(["sh", "-c", "./job"], cwd=tmp_path, capture_output=True, text=True)
    if stock.returncode in (126, 127):
        pytest.skip(stock.stderr)
    assert run("./job").output == stock.stdout == "ran"


@pytest.mark.parametrize("given", [None, "C", "POSIX", "C.UTF-8"])
def test_the_locale_is_left_as_it_was(given, run):
    result = run("sh", "-c", "echo ${LC_CTYPE-None}", LANG="C", LC_CTYPE=given)
    assert result.output == f"{given}\n"
