"""The steps of CONTRIBUTING.md for a target, a repair and a fault, followed in a copy of ours."""

import json
import re
import shutil

import pytest

from ..support.cache import REPO

TARGET = '''"""A made-up target."""

from .built_in import BuiltIn


class Toy(BuiltIn):
    distribution, title, newest = "toy-cuda", "", (0, 68, 1)
'''
TARGETS_ROW = 'Row("toy-cuda", "toy_cuda", "_cuda.targets.toy.Toy"),'
REPAIR = '''"""A made-up repair."""

from ..._faults import Fault, FixedBy
from ..._runtime.repair import Repair

RUDE = Fault("greeting", "It is rude.", "greets", ("go away, stranger",), FixedBy.IMPORT)
REPAIR = Repair(RUDE)


@REPAIR.wraps(".device_init", "cuda_error")
def _greet(cuda, original):
    cuda.applied(REPAIR, "it greets")
    return "hello"
'''
FAULT = (
    'WET = Fault("wet", cause="The GPU is wet.", fix="dry it", errors=("water on the board",))\n'
)


def insert(file, before, text):
    source = file.read_text("utf-8")
    assert before in source
    file.write_text(source.replace(before, text + before, 1), "utf-8")


def own_import(statement):
    names = [name.strip() for name in statement[1].partition("#")[0].split(",")]
    others = [f"from numba import {name}" for name in names if name != "cuda"]
    return "; ".join(["import toy_cuda as cuda", *others])


@pytest.fixture
def ours(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(REPO / "numba_bootstrap", tmp_path / "numba_bootstrap", ignore=ignored)


@pytest.fixture
def toy(built_in, tmp_path):
    """Installs a sixth target: a copy of Numba's own, under another name."""
    ignored = shutil.ignore_patterns("tests", "__pycache__")
    shutil.copytree(built_in.site / "numba/cuda", tmp_path / "toy_cuda", ignore=ignored)
    for file in (tmp_path / "toy_cuda").rglob("*.py"):
        text = file.read_text("utf-8").replace("numba.cuda", "toy_cuda")
        file.write_text(re.sub(r"from numba import (.*\bcuda\b.*)", own_import, text), "utf-8")
    (tmp_path / "toy_cuda-0.68.1.dist-info").mkdir()


def test_a_sixth_target_is_repaired_and_found_by_doctor_and_the_self_test(built_in, ours, toy, gpu):
    def run(*arguments, **machine):
        return built_in.call(*arguments, PYTHONPATH=ours.parent, **machine)

    # Stock Numba does not look in the wheels, and its `max` does not compile.
    program = """import numba_bootstrap, numba, toy_cuda
def kernel(x): x[0] = max(x[0], x[1])
print(int(".entry" in toy_cuda.compile_ptx(kernel, (numba.float32[:],), cc=(7, 5))[0]))"""
    assert "Signature mismatch" in run("-c", program, **gpu()).stderr

    (ours / "_cuda/targets/toy.py").write_text(TARGET)
    insert(ours / "_runtime/watchlist.py", "# Later versions", TARGETS_ROW)
    assert run("-c", program, **gpu()).value == 1

    report = json.loads(run("-m", "numba_bootstrap", "doctor", "--json").stdout)
    passed = {t["with_import"]: t["passed"] for t in report["trials"] if t["target"] == "toy_cuda"}
    assert passed == {True: True, False: False}
    assert "Target: toy-cuda 0.68.1, with libNVVM 12.9" in [f["text"] for f in report["findings"]]

    result = json.loads(run("-m", "numba_bootstrap.selftest", "--json").stdout)
    stages = {s["name"]: s["status"] for s in result["stages"] if s["name"].startswith("toy-cuda ")}
    assert result["ok"] and len(stages) == 9 and set(stages.values()) == {"passed"}, result


def test_a_repair_is_a_file_and_a_row_and_a_fault_is_one_declaration(built_in, ours):
    def run(*arguments, **options):
        return built_in.call(*arguments, PYTHONPATH=ours.parent, **options).stdout

    (ours / "_cuda/repairs/greeting.py").write_text(REPAIR)
    insert(ours / "_cuda/registry.py", '"explanations":', '"greeting": (GPU, None), ')
    insert(ours / "_faults/driver.py", "NO_GPU = ", FAULT)

    program = "import numba_bootstrap as nb, numba.cuda as c; print(c.cuda_error(), nb.status())"
    assert re.match(r"(?s)hello .*greeting: applied \(it greets\)", run("-c", program))
    assert "hello" not in run("-c", program, NUMBA_BOOTSTRAP_DISABLE="greeting")
    answer = run("-m", "numba_bootstrap", "explain", input="go away, stranger\nwater on the board")
    assert "repairs this: it greets" in answer and "The GPU is wet. (wet)" in answer
