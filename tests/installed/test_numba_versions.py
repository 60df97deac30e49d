"""Faults of single releases and toolkits, and a sample of the census that finds them."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ..census import setups, survey
from ..mutations.subjects import KERNEL, WITH_COPYSIGN, WITH_MAX
from ..support import cache, installs, standins
from ..support.programs import LOAD, STATUS, TWO_NODES
from .test_repairs import home

SEED = os.environ.get("BOOTSTRAP_TEST_SEED", "0")
SAMPLE = 1


def assert_repaired(python, program, error, code, **machine):
    assert error in python.stock(program, **machine).stderr
    result = python.booted(program + STATUS, **machine)
    assert code in result.value["repairs"] and not result.warnings


def test_a_sample_of_the_census():
    chosen = [s for s in setups.everything(SEED) if survey.suits_a_stand_in(s)][:SAMPLE]
    machine = survey.Machine(real=False)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda setup: survey.survey(setup, machine), chosen))
    assert {str(r["setup"]): survey.problems(r) for r in results} == {str(s): [] for s in chosen}


@pytest.mark.parametrize(
    "expression", ["math.copysign(x[0], x[1])", "(x[0] / complex(1, x[1])).real"]
)
def test_libnvvm_12_9_compiles_what_its_own_libdevice_has(no_toolkit, gpu, expression):
    program = WITH_COPYSIGN.replace("math.copysign(x[0], x[1])", expression)
    machine = {**gpu(), **home("12.9")}
    assert_repaired(no_toolkit, program, "llvm.copysign", "libdevice-check", **machine)


def test_numba_0_63_0_compiles(no_toolkit, gpu):
    machine = {"path": [installs.numba_0_63_0()], **gpu(), **home("12.4")}
    assert_repaired(no_toolkit, KERNEL, "_reload_init", "reload-init", **machine)


@pytest.mark.parametrize(
    "program, error, code",
    [
        (WITH_MAX, "Signature mismatch", "min-max"),
        (KERNEL + "cuda.jit(kernel).forall(1)(cuda.device_array(2))", "resolve_argument_type", "argument-types"),
    ],
    ids=["max", "forall"],
)  # fmt: skip
def test_an_old_numba_cuda_works_with_the_newest_numba(no_toolkit, gpu, program, error, code):
    machine = {"path": [cache.wheels("numba-cuda==0.0.18")], **gpu(release="570.86")}
    program = f"import _numba_cuda_redirector\n{program}"
    assert_repaired(no_toolkit, program, error, code, **machine, **home("12.4"))


def test_a_devices_id_is_an_index(gpu):
    python = installs.Install("3.12", "0.61.2", "pip 12.9", "0.16.0", ("cuda-core==0.3.*",)).get()
    assert_repaired(python, KERNEL, "list indices must be integers", "device-ids", **gpu())


def test_a_toolkit_that_is_too_old_gives_way_to_wheels(built_in, gpu, tmp_path):
    old = cache.conda("cudatoolkit=10.1") / "lib"
    for folder in ("nvvm/lib64", "nvvm/libdevice", "lib64"):
        (tmp_path / folder).parent.mkdir(exist_ok=True)
        (tmp_path / folder).symlink_to(old)
    machine = {"CUDA_HOME": tmp_path, **gpu(cc=(7, 5))}
    assert "No supported GPU compute capabilities" in built_in.stock(LOAD, **machine).stderr
    report = built_in.booted(LOAD + STATUS, **machine).value
    assert report["libraries"]["nvvm"]["version"] == "12.9"
    assert "is too old" in report["passed_over"][0]["reason"]


def test_an_nvrtc_without_its_builtins_gives_way_to_one_with_them(built_in, gpu, tmp_path):
    cache.link_tree(installs.system_toolkit("12.4"), tmp_path)
    for file in tmp_path.glob("lib64/*builtins*"):
        file.unlink()
    program = "from numba.cuda.cudadrv import nvrtc\nnvrtc.compile('__global__ void f() {}', 'f.cu', (8, 0))\n"
    machine = {"CUDA_HOME": tmp_path, **gpu()}
    assert "BUILTIN_OPERATION_FAILURE" in built_in.stock(program, **machine).stderr
    libraries = built_in.booted(program + STATUS, **machine).value["libraries"]
    assert (libraries["nvvm"]["version"], libraries["nvrtc"]["version"]) == ("12.4", "12.9")


@pytest.mark.parametrize("named", [True, False], ids=["versions in the names", "no versions"])
@pytest.mark.parametrize("compat, init", [("550.54", 803), ("580.65", 0)], ids=["older", "newer"])
def test_only_an_older_compat_driver_gives_way(built_in, gpu, tmp_path, named, compat, init):
    hosts = gpu(release="570.86", gpu="the host's")["LD_LIBRARY_PATH"]
    images = standins.driver(tmp_path / "compat", compat, gpu="the image's", init=init)
    for folder, release in ((images, compat), (hosts, "570.86")) if named else ():
        shutil.move(f"{folder}/libcuda.so.1", f"{folder}/libcuda.so.{release}")
        os.symlink(f"libcuda.so.{release}", f"{folder}/libcuda.so.1")
    machine = {"LD_LIBRARY_PATH": f"{images}:{hosts}", **home("12.4")}
    assert ("(803)" in built_in.stock(LOAD, **machine).stderr) == bool(init)
    assert built_in.booted(LOAD, **machine).value == ("the host's" if init else "the image's")


def test_a_cached_kernel_that_this_node_cannot_load_is_compiled_again(built_in, gpu):
    machine = {"FIRST_NODE": gpu()["LD_LIBRARY_PATH"], **gpu(release="570.86"), **home("12.4")}
    assert "CUDA_ERROR_INVALID_IMAGE" in built_in.stock(TWO_NODES, **machine).stderr
    assert built_in.booted(TWO_NODES, **machine).value == 0


@pytest.mark.parametrize("filled", [{}, {"FILLED_STOCK": 1}], ids=["by us", "stock"])
def test_a_cache_that_works_keeps_its_hits(built_in, gpu, filled):
    machine = {"FIRST_NODE": gpu(release="570.86")["LD_LIBRARY_PATH"], **gpu(), **home("12.4")}
    assert built_in.stock(TWO_NODES, **machine).value == 1
    assert built_in.booted(TWO_NODES, **machine, **filled).value == 1
