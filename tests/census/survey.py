"""One set-up, stock and with the import: the uses, `doctor`'s verdict, and `fix` where it is needed."""

import json
import re
import shlex
from pathlib import Path

from packaging.version import Version

from ..support import cache, logs, standins
from ..support.machine import execute, isolated
from . import setups

USES = Path(__file__).with_name("uses.py")
NAMES = re.findall(r"@use\ndef (\w+)", USES.read_text())
ROUNDS_OF_FIX = 3
PATIENT = ("--timeout", "300")  # on a busy machine, a trial can outlast the default


class Machine:
    """The real GPU, with the machine's own toolkit hidden; or a stand-in for its driver."""

    def __init__(self, real):
        self.real = real
        self._variables = {} if real else {"LD_LIBRARY_PATH": standins.shared_driver()}

    def run(self, python, *arguments):
        with cache.scratch() as folder:
            variables = {"NUMBA_CACHE_DIR": folder, "XDG_DATA_HOME": folder, **self._variables}
            command = isolated([python.executable, *arguments], keep_gpu=self.real)
            return execute(
                command,
                python.environ(OMP_NUM_THREADS=1, PYTHONFAULTHANDLER=1, **variables),
                cwd=folder,
            )

    def outcomes(self, python, command, until, names):
        """The error of each use, and the log. It is "" for a pass, and None for a skip.

        `python COMMAND` takes the arguments of uses.py, and answers as it does.
        """
        left, errors, log = list(names), {}, ""
        while left and not (any(errors.values()) and until == "first"):
            result = self.run(python, *command, "check" if self.real else "compile", until, *left)
            events = [
                json.loads(text) for text in result.stdout.splitlines() if text.startswith('{"use"')
            ]
            log += result.stderr
            if not events:
                return {**errors, "import": result.stderr.strip()[-600:]}, log
            where = result.stderr.rpartition("Fatal Python error")[2][:1500]
            crash = f"crashed with {result.returncode}{where}"
            for event in events:  # the last one of a use holds
                errors[event["use"]] = event.get("error", crash)
            left = [name for name in left if name not in errors]
        return errors, log

    def failures(self, python, line, until="all", names=NAMES):
        """The error of each use that fails, and the log."""
        start = f"{line}\nimport runpy; runpy.run_path({str(USES)!r}, run_name='__main__')"
        errors, log = self.outcomes(python, ["-c", start], until, names)
        return {name: error[:600] for name, error in errors.items() if error}, log


def fix_of(machine, python, *options):
    """The requirements of the command that `fix` prints."""
    fix = ["-m", "numba_bootstrap", "fix", "--dry-run", *PATIENT, *options]
    output = machine.run(python, *fix).stdout
    command = re.search(r"(?m)^  \S+ -m pip install (.*)", output)
    words = shlex.split(command[1]) if command else []
    return [word for word in words if not word.startswith("--")]


def survey(setup, machine):
    """What happens, as data for JSON."""
    pins = setup.pins
    with cache.scratch() as folder:
        python = setups.build(folder / "0", setup, pins)
        ours, log = machine.failures(python, "import numba_bootstrap")
        # To tell that stock is no better, it is enough to try what fails with the import.
        suspects = [name for name in ours if name in NAMES]
        stock, stock_log = machine.failures(
            python, "", *(("all", suspects) if suspects else ["first"])
        )
        doctor = machine.run(python, "-m", "numba_bootstrap", "doctor", "--json", *PATIENT)
        report = json.loads(doctor.stdout)
        result = {"setup": setup, "stock": stock, "import": ours, "fixed": ours, "fixes": []}
        result.update(verdict=report["verdict"], usable=report["usable"], log=stock_log[-3000:])
        result["misread"] = stock and logs.misreading(stock_log, ours and log)
        result["warned"] = "RuntimeWarning: numba_bootstrap" in log
        while result["fixed"] and len(result["fixes"]) < ROUNDS_OF_FIX:
            wanted = fix_of(machine, python)
            if not wanted or wanted in result["fixes"]:
                break
            result["fixes"].append(wanted)
            try:
                pins = setups.resolve(setup.python, wanted, pins)
            except setups.NotPrepared as lacking:
                return {**result, "lacking": lacking.args}
            python = setups.build(folder / str(len(result["fixes"])), setup, pins)
            result["fixed"] = machine.failures(python, "import numba_bootstrap")[0]
    return result


def problems(result):
    """What is wrong with a result."""
    stock, ours = result["stock"], result["import"]
    found = [f"{use} fails even after fix: {error}" for use, error in result["fixed"].items()]
    worse = [] if "import" in stock else [use for use in ours if use not in stock]
    found += [f"{use} is worse than stock: {ours[use]}" for use in worse]
    if result["warned"] and not stock:
        found.append("it works stock, and the import warns")
    if result["misread"]:
        found.append(result["misread"])
    if not agrees(result):
        found.append(
            f"doctor's verdict is {result['verdict']}; stock fails {list(stock)}, the import {list(ours)}"
        )
    return found


def agrees(result):
    """Where a use fails with the import, `doctor` must find a fault, or have an install for it."""
    if result["import"]:
        return result["verdict"] == "fails" or bool(result["fixes"])
    return result["usable"] and result["verdict"] == (
        "needs-import" if result["stock"] else "works"
    )


def suits_a_stand_in(setup):
    """nvJitLink 12.4 needs a private table of the real driver's."""
    is_recent = setup.package != "numba" and Version(setup.version) >= Version("0.16")
    return setup.toolkit != "12.4" or not (is_recent or "mlir" in setup.package)
