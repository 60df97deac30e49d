"""Programs that work stock, and must work the same way with the import."""

import os
import random

import pytest

from .. import hosts, matrix
from ..support import cache, installs
from ..support.machine import IMPORT, Python
from ..support.programs import COMPILE, LEND_ROW_STACK, LOAD, LOAD_MLIR, STATUS
from .test_harm import NAME, both
from .test_repairs import home
from .test_stepping_aside import refactored

SEEDS = random.Random(os.environ.get("BOOTSTRAP_TEST_SEED", "0")).sample(range(10**6), 200)
TARGET = "print(json.dumps(cuda.implementation))"


@pytest.mark.parametrize(
    "seed", [*SEEDS[:12], *(pytest.param(seed, marks=pytest.mark.full) for seed in SEEDS[12:])]
)
def test_no_random_program_does_worse_than_stock(seed):
    assert hosts.attempt(seed)[1] == ""


def test_numba_cuda_on_pythonpath_leaves_the_built_in_target(no_toolkit, numba_cuda, gpu):
    program = f"{LOAD}assert cuda.current_context().handle.value\n{TARGET}"
    machine = {"path": [numba_cuda.site], **gpu(), **home("13.0")}
    assert both(no_toolkit, program, **machine) == "Built-in"
    assert no_toolkit.booted(STATUS, **machine).value["target"]["name"] == "built-in"


def test_wheels_on_pythonpath_do_not_mislead_the_plan(gpu):
    python = installs.NUMBA_CUDA._replace(toolkits="").get()
    wheels = cache.wheels(*installs.toolkit_wheels("12.9", linker=True))
    machine = {"path": [wheels], **gpu(), **home("13.0")}
    assert both(python, LEND_ROW_STACK + LOAD + COMPILE, **machine)["release"] == "13.0"
    assert python.booted(STATUS, **machine).value["libraries"]["nvvm"]["version"] == "13.0"


@pytest.mark.parametrize(
    "install", [installs.BUILT_IN, installs.NUMBA_CUDA, installs.MLIR], ids=str
)
def test_no_file_beside_the_program_is_executed_that_stock_leaves_alone(install, gpu, tmp_path):
    python, machine = install.get(), {**gpu(), **home("13.0"), "cwd": tmp_path}
    program = LOAD_MLIR if install.mlir else LEND_ROW_STACK + LOAD
    audit = "import sys; sought = []\nsys.addaudithook(lambda e, a: e == 'import' and sought.append(a[0]))\n"
    sought = python.stock(f"{audit}{program}print(json.dumps([*sought, *sys.modules]))", **machine)
    hosts.put_beside(tmp_path, hosts.unloaded(sought.value))
    (tmp_path / "sysconfig.py").write_text("mine = True")
    # Beside numba-cuda-mlir, a probe would try Numba too, which this program does not import.
    program += f"assert numba_bootstrap.status(probe={not install.mlir}).usable\n"
    program += "numba_bootstrap.status()._repr_html_()\n"
    if "sysconfig" in sought.value:
        (tmp_path / "sysconfig.py").unlink()
    else:
        program += "from sysconfig import mine"
    (tmp_path / "main.py").write_text(IMPORT + program)
    result = python.call(tmp_path / "main.py", **{**machine, "cwd": None})
    assert (result.value, result.stderr) == (NAME, "")


@pytest.mark.parametrize("pointer", hosts.POINTERS)
@pytest.mark.parametrize("late", [False, True], ids=["import first", "patch first"])
def test_a_toolkit_that_the_program_points_at_is_used(built_in, pointer, late, gpu):
    patch = hosts.POINTERS[pointer].format(str(installs.system_toolkit("12.4"))) + "\n"
    machine, work = {**gpu(), **home("13.0")}, LOAD + COMPILE
    result = built_in.stock(patch + IMPORT + work if late else IMPORT + patch + work, **machine)
    assert (result.value, result.warnings) == (built_in.stock(patch + work, **machine).value, 0)
    assert result.value["release"] == "12.4"


def test_an_edited_search_is_followed_unless_its_toolkit_cannot_serve(built_in, gpu, tmp_path):
    edit = f"cuda_home = {str(installs.system_toolkit('13.0'))!r}"
    machine = refactored(
        built_in, tmp_path, "numba", "cuda_home = os.environ.get('CUDA_HOME')", edit
    )
    assert both(built_in, LOAD + COMPILE, **machine, **gpu())["release"] == "13.0"
    old = {**machine, **gpu(gpu="V100", cc=(7, 0))}
    assert "compute_70" in built_in.stock(LOAD, **old).stderr
    result = built_in.booted(LOAD + COMPILE, **old)
    assert (result.value["release"], result.warnings) == ("12.9", 1)
    assert "The program points Numba at" in result.stderr


def test_is_available_keeps_stocks_answer_where_no_kernel_can_compile(no_toolkit, gpu):
    program = "from numba import cuda; print(int(cuda.is_available()))"
    machine = gpu(gpu="V100", cc=(7, 0))
    assert both(no_toolkit, program, **machine, **home("13.0")) == 1
    wheels = cache.wheels(*installs.toolkit_wheels("13.0"))
    assert both(no_toolkit, program, path=[wheels], **machine) == 0


@pytest.mark.parametrize(
    "install", [installs.BUILT_IN, installs.Install("3.8", "0.57.1", "pip 11.8")], ids=str
)
def test_a_wrapped_function_can_be_debugged(install):
    program = """
import inspect, json, pdb
from numba.cuda.cudadrv import libs
pdb.run("libs.get_cudalib('nvvm')", globals())
print()
print(json.dumps([inspect.getfullargspec(libs.get_cudalib), inspect.getsource(libs.get_cudalib)]))
"""
    commands = "break libs.get_cudalib\ncontinue\np 'stopped for ' + lib\nclear 1\ncontinue\n"
    python, machine = install.get(), {"input": commands, **home("11.8")}
    assert both(python, program, **machine)[0][0][0] == "lib"
    assert "'stopped for nvvm'" in python.booted(program, **machine).stdout


def test_wrapping_evaluates_no_annotation():
    program = """
from numba_bootstrap._runtime import attachment, repair, session
from numba_bootstrap._core.host import Host
import sys
def find(lib: Undefined) -> Undefined:
    return lib
ours = repair.Repair("sample")
ours.wraps("__main__", "find")(lambda to, original, lib: original(lib=lib + 1))
__spec__ = sys.__spec__
attachment.Attachment(session.current(), Host.current(), "__main__").apply(ours)
print(find(1))
"""
    assert Python(cache.conda("python=3.14")).booted(program).value == 2


@pytest.mark.parametrize(
    "at", ["numba_bootstrap._cuda.loaded_target", "numba_bootstrap._cuda.repairs.min_max"]
)
def test_every_repair_is_made_after_ctrl_c_and_a_second_try(built_in, at, gpu):
    program = f"""
import sys
left = [{at!r}]
def interrupt(event, args):
    if event == "import" and args[0] in left or event == "exec" and left and left[0].replace(".", "/") in str(args[0]):
        raise KeyboardInterrupt(left.pop())
sys.addaudithook(interrupt)
try:
    from numba import cuda
except KeyboardInterrupt:
    pass
assert not left
{LOAD.replace("math.sin(x[1])", "max(x[0], x[1])")}{STATUS}"""
    assert {"library-search", "min-max"} <= built_in.booted(program, **gpu()).value[
        "repairs"
    ].keys()


def test_min_and_max_are_left_to_a_numba_that_has_repaired_them(built_in, gpu, tmp_path):
    """Its device functions take `*args`, as numba-cuda's have since 0.8."""
    old = "        if self._can_compile:\n            self.compile_device(tuple(args))"
    fold = "        args, kws = self._compiler.fold_argument_types(args, kws)[1], {}\n"
    machine = {**refactored(built_in, tmp_path, "numba", old, fold + old), **gpu(), **home("12.4")}
    program = COMPILE.replace("math.sin(x[1])", "max(x[1], x[2])")
    assert both(built_in, program, **machine)
    assert "min-max" not in built_in.booted(program + STATUS, **machine).value["repairs"]


def test_status_knows_a_numba_that_is_too_new_for_numba_cuda(gpu):
    python, machine = matrix.OUTGROWN.get(), gpu()
    assert python.stock(LOAD, **machine).returncode == 1
    report = python.booted(STATUS, **machine).value
    assert not report["usable"] and "'numba<0.66'" in report["findings"][0]["fix"]
    assert "BootstrapError" in python.booted("", NUMBA_BOOTSTRAP="strict", **machine).stderr


@pytest.mark.parametrize(
    "fault, words",
    [("twice", "twice"), ("forced", "compute capability 5.0"), ("hidden", "hides the package"),
     ("no bindings", "does not import without cuda-bindings")],
)  # fmt: skip
def test_status_knows_what_else_stops_kernels(fault, words, numba_cuda, no_toolkit, gpu, tmp_path):
    (tmp_path / "cuda.py").touch()
    python, line, machine = numba_cuda, "", {**gpu(), **home("13.0")}
    assert python.booted(STATUS, **machine).value["usable"]
    if fault == "no bindings":
        python, line = no_toolkit, "import _numba_cuda_redirector\n"
        machine["path"] = [cache.wheels(f"numba-cuda=={installs.NEWEST_NUMBA_CUDA}")]
    changes = {"twice": {"CUDA_VISIBLE_DEVICES": "0,0"}, "forced": {"NUMBA_FORCE_CUDA_CC": "5.0"}}
    machine.update({**changes, "hidden": {"cwd": tmp_path}}.get(fault, {}))
    if fault != "twice":  # which only the real driver refuses
        assert python.booted(line + LOAD, **machine).returncode == 1
    report = python.booted(line + STATUS, **machine).value
    assert not report["usable"] and words in report["findings"][0]["text"]


def test_doctor_does_not_trust_a_trial_that_passes_by_luck(gpu):
    """With no driver, nothing is linked, so the trial cannot crash."""
    python = installs.NUMBA_CUDA._replace(toolkits="").get()
    for core, verdict in (("1.1.0", "crashes at random"), ("1.1.1", "It works as it is")):
        path = [cache.wheels(f"cuda-core=={core}"), cache.wheels("numpy==2.3.5")]
        assert verdict in python.cli("doctor", path=path, **home("13.0")).stdout
