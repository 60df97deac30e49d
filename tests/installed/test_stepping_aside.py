"""What users see of repairs that are incompatible or disabled, and what a repair must leave as it is."""

import json

import pytest

from numba_bootstrap._runtime.autoload import AUTOLOAD_SOURCE

from ..support import cache, installs
from ..support.machine import IMPORT
from ..support.programs import COMPILE, LEND_ROW_STACK, LOAD, RACE, STATUS
from .test_harm import both, copy_of
from .test_repairs import MIN_MAX, home

NAME = "GeForce RTX 3050"


def refactored(python, folder, package, old, new, files="cuda/**/*.py"):
    """A copy of a package with a text replaced, to put on the path."""
    cache.link_tree(python.site / package, folder / package)
    for file in (folder / package).glob(files):
        text = file.read_text("utf-8")
        if old in text:
            file.unlink()
            file.write_text(text.replace(old, new), "utf-8")
    return {"path": [folder]}


def test_an_incompatible_repair_is_reported_and_warns_only_where_needed(
    old_built_in, tmp_path, gpu
):
    machine = {
        **refactored(old_built_in, tmp_path, "numba", "get_cuda_paths", "find_toolkit"),
        **gpu(),
    }
    reason = "numba.cuda.cuda_paths has no get_cuda_paths"
    sound = old_built_in.booted(LOAD + STATUS, **machine, **home("12.4"))
    assert sound.value["repair_states"]["library-search"] == {
        "state": "incompatible",
        "reason": reason,
    }
    assert sound.value["usable"] and sound.warnings == 0
    assert list(sound.value["repairs"]) == ["driver-symbols"]
    assert "unknown-target" in [finding["code"] for finding in sound.value["findings"]]
    assert (
        old_built_in.booted(LOAD, NUMBA_BOOTSTRAP="strict", **machine, **home("12.4")).value == NAME
    )

    needed = f"The repair library-search is needed here, but is incompatible: {reason}."
    needy = old_built_in.booted("import numba.cuda" + STATUS, **machine)
    assert needy.warnings == 1 and needed in needy.stderr and not needy.value["usable"]
    strict = old_built_in.booted("import numba.cuda", NUMBA_BOOTSTRAP="strict", **machine)
    assert f"BootstrapError: {needed}" in strict.stderr
    late = old_built_in.booted("import numba.cuda; numba_bootstrap.install(strict=True)", **machine)
    assert needed in late.stderr.partition("BootstrapError")[2]
    doctor = old_built_in.cli("doctor", "-v", **machine)
    assert doctor.returncode == 1 and f"library-search: incompatible ({reason})" in doctor.stdout
    assert "driver-symbols: applied (" in doctor.stdout and "min-max: not needed (" in doctor.stdout


def test_a_repair_that_only_some_programs_need_warns_when_one_fails(built_in, tmp_path, gpu):
    change = refactored(built_in, tmp_path, "numba", "do_minmax", "fold", "cpython/builtins.py")
    machine = {**change, **gpu(), **home("12.4")}
    assert both(built_in, LOAD, **machine) == NAME
    result = built_in.booted(MIN_MAX, **machine)
    assert result.warnings == 1 and "The repair min-max is needed here" in result.stderr


def test_a_release_that_cannot_be_read_is_left_to_itself(numba_cuda, tmp_path, gpu):
    ways = ("nvrtcGetSupportedArchs", "__dict__['nvrtcGetSupported' + 'Archs']")
    machine = {**refactored(numba_cuda, tmp_path, "numba_cuda", *ways, "**/nvrtc.py"), **gpu()}
    (tmp_path / "numba_cuda-0.99.0.dist-info").mkdir()
    result = numba_cuda.booted(LOAD + STATUS, **machine)
    states = {code: said["state"] for code, said in result.value["repair_states"].items()}
    assert (states["library-search"], states["numpy-names"]) == ("incompatible", "applied")
    assert result.warnings == 0


@pytest.mark.parametrize(
    "typed", ["numpy-names", ' "min-max, NumPy_Names" ', "min-max numpy-names,"]
)
def test_a_repair_can_be_disabled(numba_cuda, typed, gpu):
    machine = {"NUMBA_BOOTSTRAP_DISABLE": typed, **gpu()}
    result = numba_cuda.booted(COMPILE, **machine)
    assert "has no attribute 'row_stack'" in result.stderr and result.warnings == 0
    report = numba_cuda.booted(STATUS, **machine).value
    assert report["repair_states"]["numpy-names"]["state"] == "disabled"
    assert report["reason"] == "The repair numpy-names is needed here, but is disabled."
    assert numba_cuda.booted(LEND_ROW_STACK + COMPILE, **machine).value["release"] == "13.0"


def test_an_unknown_code_warns_and_lists_the_known_ones(built_in):
    result = built_in.booted(COMPILE, NUMBA_BOOTSTRAP_DISABLE="numpy-name")
    assert result.value and result.warnings == 1
    assert all(word in result.stderr for word in ("called numpy-name.", "numpy-names", "rocmlite"))


def test_without_the_search_the_other_repairs_serve_numbas_own_choice(built_in, gpu, log):
    """The wheels of 12.4 would fit this driver, but Numba takes 13.0."""
    machine = {**gpu(release="550.54"), **home("13.0"), "NUMBA_BOOTSTRAP_DISABLE": "library-search"}
    path = [cache.wheels(*installs.toolkit_wheels("12.4"))]
    report = built_in.booted(LOAD + STATUS, path=path, **machine).value
    assert report["libraries"]["nvvm"]["version"] == "13.0" and "ptx-version" in report["repairs"]


def test_with_every_repair_disabled_nothing_is_wrapped(built_in, gpu):
    states = json.loads(built_in.cli("doctor", "--json", **gpu()).stdout)["repair_states"]
    program = f"""{LOAD}import sys
files = set()
sys.setprofile(lambda frame, event, arg: files.add(frame.f_code.co_filename))
cuda.jit("void()")(lambda: None)
sys.setprofile(None)
print(int(any("numba_bootstrap" in file for file in files)))"""
    machine = {**gpu(), **home("12.4")}
    assert built_in.booted(program, **machine).value == 1
    assert built_in.booted(program, NUMBA_BOOTSTRAP_DISABLE=",".join(states), **machine).value == 0


FALLBACK = """
import json, pickle
from numba import cuda, float32
from numba.cuda.cudadrv.error import NvvmSupportError
try:
    cuda.compile_ptx(lambda x: None, (float32[:],), cc=(8, 0))
except RuntimeError as error:
    error = pickle.loads(pickle.dumps(error))
    print(json.dumps([isinstance(error, RuntimeError), isinstance(error, NvvmSupportError), "Fix:" in str(error)]))
"""


def test_a_fallback_for_stock_or_for_0_2_0_catches_an_explained_error(no_toolkit, tmp_path):
    (copy_of("12.4", tmp_path) / "nvvm/libdevice/libdevice.10.bc").unlink()
    extra = (*installs.toolkit_wheels("13.0", linker=True)[1:], *installs.NUMBA_CUDA.extra)
    without_nvvm = installs.NUMBA_CUDA._replace(toolkits="", extra=extra).get()
    for python, machine in ((no_toolkit, {"CUDA_HOME": tmp_path}), (without_nvvm, {})):
        assert python.stock(LEND_ROW_STACK + FALLBACK, **machine).value == [True, False, False]
        assert python.booted(FALLBACK, **machine).value == [True, True, True]


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_functions_that_were_taken_before_the_import_still_pickle(python, request):
    program = """
import inspect, pickle, sys
from numba import cuda
modules = [module for name, module in list(sys.modules.items()) if name.startswith(("numba.cuda", "cuda.pathfinder"))]
def pickles(function):
    try:
        return pickle.loads(pickle.dumps(function)) is function
    except Exception:
        return False
taken = {f: inspect.signature(f) for m in modules for f in vars(m).values() if inspect.isfunction(inspect.unwrap(f) if callable(f) and not inspect.isclass(f) else None) and pickles(f)}
assert cuda.is_available in taken
LINE
assert all(pickles(function) and inspect.signature(function) == taken[function] for function in taken)
print(1)
"""
    for line in ("", IMPORT):
        assert request.getfixturevalue(python).stock(program.replace("LINE", line)).value == 1


def test_a_wrapped_function_takes_keywords_and_keeps_its_attributes(numba_cuda):
    program = """
import json
from cuda import pathfinder
from numba.cuda.cudadrv import libs
load = pathfinder.load_nvidia_dynamic_lib
load.cache_clear()
print(json.dumps([libs.get_cudalib(lib="nvvm"), load(libname="nvvm").abs_path, load.cache_info().maxsize]))
"""
    assert both(numba_cuda, program)[0].endswith("libnvvm.so.4")


def test_with_libdevice_missing_the_log_ends_with_the_fix(no_toolkit, tmp_path):
    (copy_of("12.4", tmp_path) / "nvvm/libdevice/libdevice.10.bc").unlink()
    stock = no_toolkit.stock(COMPILE, CUDA_HOME=tmp_path).stderr
    assert "Missing libdevice file" in stock and "Exception ignored" not in stock
    ending = no_toolkit.booted(COMPILE, CUDA_HOME=tmp_path).stderr.splitlines()[-2:]
    assert [line.split()[0] for line in ending] == ["Fix:", "Or:"]


TARGET_OF = """
import json, re
from numba import cuda, float32
print(json.dumps(re.search("[.]target (sm_[0-9]+)", cuda.compile_ptx(lambda x: None, (float32[:],), cc=CC)[0])[1]))
"""


@pytest.mark.parametrize(
    "cc, variables",
    [
        ((5, 0), {}),
        ((6, 1), {}),
        (None, {"NUMBA_FORCE_CUDA_CC": "5.0"}),
        ((8, 0), {"NUMBA_FORCE_CUDA_CC": "5.0"}),
        (None, {"NUMBA_CUDA_DEFAULT_PTX_CC": "5.0"}),
    ],
)
def test_an_architecture_that_was_asked_for_is_used_or_refused(no_toolkit, cc, variables):
    program = TARGET_OF.replace("CC", str(cc))
    asked = "61" if cc == (6, 1) else "50"
    assert both(no_toolkit, program, **home("12.4"), **variables) == f"sm_{asked}"
    assert f"compute_{asked}" in no_toolkit.stock(program, **home("13.0"), **variables).stderr
    refused = no_toolkit.booted(program, **home("13.0"), **variables).stderr
    assert f"libNVVM 13.0 cannot compile for compute capability {'.'.join(asked)}" in refused


def test_an_architecture_that_only_nvrtc_has_is_not_exchanged_for_another(numba_cuda):
    machine = {"NUMBAPRO_NVVM": cache.wheels("nvidia-cuda-nvcc-cu12==12.4.*") / "nvidia/cuda_nvcc"}
    machine["path"] = [cache.wheels(*installs.toolkit_wheels("13.0", linker=True)[1:])]
    python = installs.NUMBA_CUDA._replace(toolkits="").get()
    assert python.booted(TARGET_OF.replace("CC", "(9, 0)"), **machine).value == "sm_90"
    refused = python.booted(TARGET_OF.replace("CC", "(12, 0)"), **machine).stderr
    assert "libNVVM 12.4 cannot compile for compute capability 12.0" in refused


def test_a_forced_architecture_is_refused_on_numba_cuda_too(numba_cuda, gpu):
    machine = {"NUMBA_FORCE_CUDA_CC": "6.1", **gpu()}
    assert numba_cuda.stock(LEND_ROW_STACK + LOAD, **machine).returncode == 1
    assert (
        "compute capability 6.1, which was asked for" in numba_cuda.booted(LOAD, **machine).stderr
    )


@pytest.mark.parametrize("version", ["2.7", "3.6"])
@pytest.mark.parametrize("has_its_own", [False, True])
def test_an_old_python_under_run_is_as_without_it(built_in, version, has_its_own, tmp_path):
    if has_its_own:
        (tmp_path / "sitecustomize.py").write_text("print('its own')")
    old = str(cache.conda(f"python={version}") / "bin/python")
    program = (
        f"import subprocess; subprocess.run([{old!r}, '-B', '-c', 'import sys; print(sys.path)'])"
    )
    plain, ours = (
        built_in.call(*how, "-c", program, path=[tmp_path])
        for how in ([], ["-m", "numba_bootstrap", "run"])
    )
    assert (ours.stdout, ours.stderr) == (plain.stdout, "") and (
        "its own" in ours.stdout
    ) == has_its_own


def test_one_thread_imports_joblib_while_another_first_imports_numba():
    python = installs.BUILT_IN._replace(extra=("joblib", "distributed")).get()
    race = (
        "HELD, FIRST, SECOND = 'joblib.externals.loky.backend.spawn', 'import joblib', 'import numba'\n"
        + RACE
    )
    assert python.stock(race + "print(1)").value == 1
    assert (
        python.stock(f"exec({AUTOLOAD_SOURCE!r}, {{}})\n{race}{COMPILE}").value["release"] == "12.9"
    )
