"""The verdict and the advice are true."""

import copy
import errno
import importlib.util
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import warnings

import packaging
import pytest

from numba_bootstrap._cli import render
from numba_bootstrap._cuda import switches
from numba_bootstrap._explain.catalogue import FAULTS
from numba_bootstrap._faults import Finding, Install
from numba_bootstrap._faults.driver import NO_GPU
from numba_bootstrap._faults.settings import REPAIR_OFF, SWITCHED_OFF, too_late
from numba_bootstrap._faults.toolkit import WORKAROUND
from numba_bootstrap._install import installers
from numba_bootstrap._report import Description, Report
from numba_bootstrap._runtime.session import Session

from ..support.cache import REPO
from .trees import host

NO_NVVM = Finding("fault", "libnvvm-missing", "No libNVVM. Really.")
SOUND = Finding("ok", "target", "Target")


def report(*findings):
    return Report(Description(gpus=(("T4", "7.5"),)), findings, True, {}, {})


@pytest.mark.parametrize(
    "findings, ok, usable, reason",
    [
        ([SOUND], True, True, "Kernels can be expected to launch on the T4."),
        (
            [WORKAROUND.seen()],
            True,
            True,
            "Kernels can be expected to launch on the T4, by an unsupported workaround.",
        ),
        ([SOUND, NO_NVVM], False, False, "No libNVVM."),
        ([NO_NVVM, NO_GPU.seen()], False, False, "No GPU is here."),
        ([NO_GPU.seen()], True, False, "No GPU is here."),
        ([SWITCHED_OFF.seen()], True, False, "A variable keeps Numba off the GPU."),
    ],
)
def test_the_verdict(findings, ok, usable, reason):
    made = report(*findings)
    assert (made.usable, made.reason, set(made.findings)) == (usable, reason, set(findings))
    assert [made.to_dict()[key] for key in ("ok", "usable", "reason")] == [ok, usable, reason]


def test_every_rendering_leads_with_the_verdict_and_the_problems():
    made = report(SOUND, WORKAROUND.seen(), NO_NVVM)
    for text in (
        str(made),
        made._repr_html_(),
        render.screen(made, False),
        render.markdown(made, host(REPO)),
    ):
        places = [
            text.index(part) for part in ("Not usable", "Really", "does not support", "Target")
        ]
        assert places == sorted(places)


def test_the_last_line_never_finds_no_fault_and_offers_a_fix():
    gap = Finding("note", "partial-toolkit", "NVRTC is missing.", install=Install(("nvrtc",)))
    last = render.screen(report(gap), False).splitlines()[-1]
    assert "numba-bootstrap fix" in last and "No fault found" not in last


def test_a_crash_of_ours_is_no_success_and_keeps_its_traceback(python):
    program = """
import json, numba_bootstrap
from numba_bootstrap._cuda.discovery import stock
stock.picks = lambda *args: 1 / 0
print(json.dumps(numba_bootstrap.status().to_dict()))
numba_bootstrap.install(strict=True)
"""
    result = python("-c", program)
    document = json.loads(result.stdout)
    assert not document["ok"] and not document["usable"] and {"host", "time"} <= document.keys()
    assert "in discover" in document["findings"][0]["found"]
    assert "BootstrapError: A step failed" in result.stderr


def test_what_is_installed_already_is_reinstalled_and_a_notebook_is_told_to_restart(
    tmp_path, monkeypatch
):
    (tmp_path / "site/nvidia_nvvm-13.0.88.dist-info").mkdir(parents=True)

    def fix(*specs):
        return installers.with_command(host(tmp_path), NO_NVVM._replace(install=Install(specs))).fix

    assert (
        fix("nvidia-nvvm==13.0.*")
        == 'python -m pip install --force-reinstall --no-deps "nvidia-nvvm==13.0.*"'
    )
    assert fix("nvidia-nvvm==13.1.*") == 'python -m pip install "nvidia-nvvm==13.1.*"'
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    assert "restart the kernel" in fix("nvidia-nvvm") and "restart the kernel" in too_late("It").fix


def test_a_time_out_is_not_blamed_on_numba(python):
    output = python("-m", "numba_bootstrap", "doctor", "--timeout", "0.01").stdout
    assert "no answer within 0.01 s" in output and "reinstall" not in output


def test_with_no_numba_no_nvrtc_is_asked_for(python, tmp_path):
    from .trees import toolkit

    toolkit(tmp_path / "cuda", "12.4")[3].unlink()
    (tmp_path / "packaging").symlink_to(packaging.__path__[0])  # all else is left off the path
    program = "import json, numba_bootstrap; print(json.dumps(numba_bootstrap.status().to_dict()))"
    document = python("-S", "-c", program, NUMBA_BOOTSTRAP_TOOLKIT=tmp_path / "cuda").value
    assert [f["code"] for f in document["findings"] if f["level"] == "fault"] == ["numba-missing"]


def test_strict_mode_does_not_stick_and_is_not_bypassed_by_a_name(python, tmp_path):
    program = """
import numba_bootstrap
try:
    numba_bootstrap.install(strict=True)
except numba_bootstrap.BootstrapError:
    print(int(numba_bootstrap._runtime.session.current().strict))
"""
    assert python("-c", program).value == 0
    (tmp_path / "numba-bootstrap-demo.py").write_text("import numba_bootstrap")
    assert "BootstrapError" in python("numba-bootstrap-demo.py", NUMBA_BOOTSTRAP="strict").stderr


@pytest.mark.parametrize("command", [["doctor"], ["fix"], ["env"]])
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


def wait_for(file):
    deadline = time.monotonic() + 30
    while not (file.exists() and file.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return file.read_text()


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


@pytest.mark.parametrize("start", ["", SLOW_START], ids=["as it runs", "as it starts"])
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
fix.run = lambda options: fix._install([sys.executable, "-c", {installer!r}])
sys.exit(main(["fix"]))
"""
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(REPO)}, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", start + program], **options) as process:
        wait_for(tmp_path / "started")
        send(process.pid, stop)
        (tmp_path / "sent").touch()
    assert process.returncode == 128 + stop and (tmp_path / "rolled-back").exists()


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


@pytest.fixture
def session(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("import time; time.sleep(0.2)")
    monkeypatch.syspath_prepend(tmp_path)
    session = Session()
    sys.meta_path.insert(0, session.hook)
    yield session
    session.hook.remove()
    sys.modules.pop("slow", None)


def test_our_loader_can_be_copied_and_pickled(session):
    session.hook.once_executed("slow", lambda module: None)
    loader = importlib.util.find_spec("slow").loader
    assert isinstance(loader, importlib.machinery.SourceFileLoader)
    copies = (copy.copy(loader), copy.deepcopy(loader), pickle.loads(pickle.dumps(loader)))
    assert {other.path for other in copies} == {loader.path}


def test_a_callback_fires_once_while_another_thread_imports(session):
    fired = []
    session.hook.watch("slow", "before", lambda module: None)
    thread = threading.Thread(target=importlib.import_module, args=["slow"])
    thread.start()
    while "slow" not in sys.modules:
        time.sleep(0.001)
    session.hook.once_executed("slow", fired.append)
    thread.join()
    assert len(fired) == 1


@pytest.mark.parametrize("value", ["1", " 2 ", "-1", "0", "00", "", "false", "true", "'1'", "1.0"])
@pytest.mark.parametrize("name", ["DISABLE_CUDA", "ENABLE_CUDASIM"])
def test_a_switch_is_read_as_numba_reads_it(name, value, tmp_path, monkeypatch):
    from numba.core import config

    with warnings.catch_warnings(), monkeypatch.context() as patch:
        warnings.simplefilter("ignore")
        patch.setenv(f"NUMBA_{name}", value)
        config.reload_config()
        numbas = bool(getattr(config, name))
    config.reload_config()
    machine = host(tmp_path, environ={f"NUMBA_{name}": value})
    assert switches(machine)[f"NUMBA_{name}"] == numbas


def test_every_warning_says_whether_results_can_be_trusted():
    warned = [fault.seen() for fault in FAULTS.values() if fault.level == "warning"]
    assert len(warned) > 8 and all("result" in finding.text for finding in warned)
    assert "result" not in REPAIR_OFF.seen(level="note").text


def test_a_machine_that_runs_kernels_is_given_tips_and_no_fix():
    gap = Finding("note", "no-nvcc", "No nvcc.", fix="install it")
    for others, label in (([], "Tip:"), ([NO_NVVM], "Fix:")):
        made = report(gap, *others)
        for text in (str(made), made._repr_html_(), render.screen(made, False)):
            assert re.findall("Tip:|Fix:", text) == [label]
