"""Each repair of a CUDA target: the user's error without the import, the right result with it."""

import shutil

import pytest

from ..support import cache, installs, standins
from ..support.installs import Install
from ..support.programs import COMPILE, LEND_ROW_STACK, LOAD, LOAD_BARRIER, LOAD_MLIR, STATUS


def home(cuda):
    """A toolkit that stock Numba finds, so that another fault is the first that it meets."""
    return {"CUDA_HOME": installs.system_toolkit(cuda)}


def test_v2_symbols_of_driver_580_no_longer_crash(old_built_in, gpu):
    machine = {**gpu(release="580.65"), **home("12.4")}
    assert old_built_in.stock(LOAD, **machine).returncode == -11
    assert old_built_in.booted(LOAD, **machine).value == "GeForce RTX 3050"


def test_a_numba_that_has_repaired_the_v2_symbols_is_left_alone(built_in, gpu):
    assert "driver-symbols" not in built_in.booted(LOAD + STATUS, **gpu()).value["repairs"]


def test_names_that_numpy_removed_are_lent_and_taken_back(numba_cuda):
    assert "has no attribute 'row_stack'" in numba_cuda.stock(COMPILE).stderr
    result = numba_cuda.booted(COMPILE + "import numpy; assert not hasattr(numpy, 'row_stack')")
    assert result.value["release"] == "13.0"


MIN_MAX = """
import json, re
from numba import boolean, cuda, float32, float64, int64, njit

def kernel(x, y, n, b):
    x[0], y[0] = max(x[1], x[2]), min(y[1], x[2])
    n[0], y[1] = max(n[1], n[2], 3), max((y[2], n[1]))
    b[0] = max(b[1], b[2])

ptx = cuda.compile_ptx(kernel, (float32[:], float64[:], int64[:], boolean[:]), cc=(8, 0))[0]
on_cpu = njit(lambda a, b: max(a, b))(float("nan"), 1.0)
print(json.dumps([sorted(re.findall(r"(?:min|max)[.][fs][0-9]+", ptx)), repr(on_cpu)]))
"""


def test_min_and_max_compile_to_what_numba_0_61_gave(built_in, old_built_in, gpu):
    machine = {**gpu(release="570.86"), **home("12.4")}
    assert "Signature mismatch" in built_in.stock(MIN_MAX, **machine).stderr
    instructions, on_cpu = built_in.booted(MIN_MAX, **machine).value
    assert [instructions, on_cpu] == old_built_in.stock(MIN_MAX, **machine).value
    assert "max.f32" in instructions  # libdevice's fmaxf, which ignores a NaN
    assert on_cpu == "nan"


def test_the_binding_works_with_cuda_python_13(old_built_in, gpu):
    bindings = cache.wheels("cuda-bindings==13.3.1", "cuda-pathfinder==1.8.1")
    machine = {"path": [bindings], "NUMBA_CUDA_USE_NVIDIA_BINDING": 1, **gpu()}
    assert "cannot import name 'cuda' from 'cuda'" in old_built_in.stock(LOAD, **machine).stderr
    check = "assert cuda.cudadrv.driver.USE_NV_BINDING"
    assert old_built_in.booted(LOAD + check, **machine).value == "GeForce RTX 3050"


def test_the_binding_is_ignored_where_cuda_python_is_absent(old_built_in, gpu):
    namespace_only = cache.wheels("cuda-pathfinder==1.8.1")
    machine = {"path": [namespace_only], "NUMBA_CUDA_USE_NVIDIA_BINDING": 1, **gpu()}
    assert "cannot import name 'cuda' from 'cuda'" in old_built_in.stock(LOAD, **machine).stderr
    result = old_built_in.booted(LOAD, **machine)
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 1)


def test_wheels_are_found(built_in):
    assert "libNVVM cannot be found" in built_in.stock(COMPILE).stderr
    result = built_in.booted(COMPILE)
    assert (result.value["release"], result.stderr) == ("12.9", "")


def test_wheels_are_found_wherever_python_imports_from(no_toolkit, tmp_path):
    folder = tmp_path / "my [deps] 依赖"
    cache.link_tree(cache.wheels(*installs.toolkit_wheels("12.4")), folder)
    program = f"import sys; sys.path.append({str(folder)!r})\n" + COMPILE
    assert no_toolkit.booted(program).value["release"] == "12.4"


def test_a_toolkit_installed_after_a_failure_is_found_without_a_restart(no_toolkit):
    wheels = cache.wheels(*installs.toolkit_wheels("12.4"))
    first = "from numba.cuda.cudadrv import nvvm\nassert not nvvm.is_available()\n"
    program = f"{first}import sys; sys.path.append({str(wheels)!r})\n{COMPILE}"
    assert no_toolkit.booted(program).value["release"] == "12.4"


def test_cuda_13_compiles_for_numbas_default_architecture(no_toolkit):
    program = COMPILE.replace(", cc=(8, 0)", "")
    assert "compute_50" in no_toolkit.stock(program, **home("13.0")).stderr
    assert no_toolkit.booted(program, **home("13.0")).value["release"] == "13.0"


def test_libnvvm_alone_is_enough_and_gives_the_runtime_version(no_toolkit):
    path = [cache.wheels("nvidia-cuda-nvcc-cu12==12.4.*")]
    program = COMPILE + "print(list(cuda.runtime.get_version()))"
    assert no_toolkit.booted(program, path=path).value == [12, 4]


@pytest.fixture
def after_pip_install_torch(gpu, tmp_path):
    """cudart and NVRTC as torch brings them, triton's libdevice, and a libNVVM beside the driver."""
    machine, toolkit = gpu(), installs.system_toolkit("13.0")
    shutil.copy(
        toolkit / "nvvm/lib64/libnvvm.so.4", machine["LD_LIBRARY_PATH"] + "/libnvidia-nvvm.so.4"
    )
    (tmp_path / "triton/backends/nvidia/lib").mkdir(parents=True)
    (tmp_path / "triton/__init__.py").touch()
    shutil.copy(toolkit / "nvvm/libdevice/libdevice.10.bc", tmp_path / "triton/backends/nvidia/lib")
    return {**machine, "path": [tmp_path, cache.wheels(*installs.toolkit_wheels("13.0")[1:])]}


def test_the_drivers_libnvvm_is_a_workaround(no_toolkit, after_pip_install_torch):
    machine = after_pip_install_torch
    assert "libNVVM cannot be found" in no_toolkit.stock(LOAD, **machine).stderr
    result = no_toolkit.booted(LOAD, **machine)
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 1)
    assert "'nvidia-nvvm==13.0.*'" in result.stderr
    strict = no_toolkit.booted("", NUMBA_BOOTSTRAP="strict", **machine)
    assert "BootstrapError" in strict.stderr and "'nvidia-nvvm==13.0.*'" in strict.stderr


def test_a_drivers_libnvvm_that_lacks_symbols_is_refused(no_toolkit, after_pip_install_torch):
    folder = after_pip_install_torch["LD_LIBRARY_PATH"]
    shutil.copy(f"{folder}/libnvidia-ml.so.1", f"{folder}/libnvidia-nvvm.so.4")
    errors = no_toolkit.booted(LOAD, **after_pip_install_torch).stderr
    assert (
        "lacks nvvmVersion" in errors
        and "nvidia-nvvm==13.0.*" in errors.split("NvvmSupportError")[-1]
    )


def test_too_new_a_libnvvm_gives_way_to_one_that_fits(built_in, gpu, log):
    machine = {**gpu(release="550.54"), **home("13.0")}
    assert "Unsupported .version 9.0" in built_in.stock(LOAD, **machine).stderr
    result = built_in.booted(
        LOAD + STATUS, path=[cache.wheels(*installs.toolkit_wheels("12.4"))], **machine
    )
    assert (result.value["libraries"]["nvvm"]["version"], result.warnings) == ("12.4", 0)
    assert "accepts at most 8.4" in result.value["passed_over"][0]["reason"]


def test_too_new_a_libnvvm_is_assembled_by_nvjitlink(built_in, gpu, log):
    linker = cache.wheels("nvidia-nvjitlink-cu12==12.9.*")
    result = built_in.booted(LOAD, path=[linker], **gpu(release="550.54"))
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 0)
    assert "loaded a cubin" in log.read_text() and "PTX" not in log.read_text()


def test_too_new_a_libnvvm_has_its_ptx_relabelled_as_a_workaround(built_in, gpu, log):
    machine = gpu(release="550.54")
    result = built_in.booted(LOAD + COMPILE, **machine)
    assert (result.value["release"], result.warnings) == ("12.9", 1)
    assert "PTX 8.4" in log.read_text() and "'nvidia-cuda-nvcc-cu12==12.4.*'" in result.stderr
    assert "writes PTX 8.8" in built_in.booted("", NUMBA_BOOTSTRAP="strict", **machine).stderr


def test_a_libnvvm_newer_than_nvjitlink_links_with_lto_off(gpu, log):
    extra = (
        *installs.toolkit_wheels("13.0", linker=True)[1:],
        "nvidia-nvvm==13.5.*",
        *installs.NUMBA_CUDA.extra,
    )
    python, machine = installs.NUMBA_CUDA._replace(toolkits="", extra=extra).get(), gpu()
    assert "nvJitLinkError" in python.stock(LEND_ROW_STACK + LOAD, **machine).stderr
    result = python.booted(LOAD + STATUS, **machine)
    assert {"lto-off", "ptx-version"} <= result.value["repairs"].keys()
    assert result.warnings == 1 and "loaded a cubin" in log.read_text()

    fitting = python.booted(LOAD + STATUS, **machine, **home("13.0"))
    assert fitting.value["libraries"]["nvvm"]["version"] == "13.0"
    assert "lto-off" not in fitting.value["repairs"] and fitting.warnings == 0


def test_a_grid_wide_barrier_links_without_cudadevrt(no_toolkit, gpu):
    machine = {**gpu(), **home("12.4")}
    assert "libcudadevrt.a not found" in no_toolkit.stock(LOAD_BARRIER, **machine).stderr
    result = no_toolkit.booted(LOAD_BARRIER + STATUS, **machine)
    assert "grid-barrier" in result.value["repairs"] and result.warnings == 0


def test_our_barrier_assembles_for_the_first_gpus_that_can_have_one(no_toolkit, gpu, log):
    path = [cache.wheels("nvidia-nvjitlink-cu12==12.9.*")]
    machine = {**gpu(release="525.60", gpu="Tesla P100", cc=(6, 0)), **home("12.4")}
    result = no_toolkit.booted(LOAD_BARRIER + STATUS, path=path, **machine)
    assert {"grid-barrier", "assembler"} <= result.value["repairs"].keys()
    assert "loaded a cubin" in log.read_text()


def test_the_driver_still_links_for_a_gpu_that_our_assembler_has_dropped(no_toolkit, gpu):
    program = """
import json
from numba import cuda
from numba.cuda.cudadrv.driver import Linker
cuda.current_context()
print(json.dumps([hasattr(Linker.new(cc=cc), "_numba_bootstrap_link") for cc in ((5, 3), (9, 0))]))
"""
    machine = {**gpu(), "path": [cache.wheels("nvidia-nvjitlink==13.5.79")], **home("13.5")}
    assert no_toolkit.stock(program, **machine).value == [False, False]
    assert no_toolkit.booted(program, **machine).value == [False, True]


def test_nvjitlink_takes_our_barrier_in_place_of_a_cudadevrt_that_is_too_new(gpu, log):
    wheels = installs.toolkit_wheels("13.0", linker=True)
    extra = (wheels[0], *wheels[2:], "nvidia-cuda-runtime==13.5.*", *installs.NUMBA_CUDA.extra)
    python, machine = installs.NUMBA_CUDA._replace(toolkits="", extra=extra).get(), gpu()
    error = python.stock(LEND_ROW_STACK + LOAD_BARRIER, **machine).stderr
    assert (
        "nvJitLinkError" in error and "(grid-barrier)" in python.cli("explain", input=error).stdout
    )
    assert "grid-barrier" in python.booted(LOAD_BARRIER + STATUS, **machine).value["repairs"]
    assert "loaded a cubin" in log.read_text()


BARRIERS_PTX = """
ptx = str(kernel.inspect_asm())
print(json.dumps(["cudaCGSynchronize" in ptx, "envreg" in ptx, sum(kernel.stats.cache_hits.values())]))
"""


@pytest.mark.parametrize(
    "install", [installs.BUILT_IN, installs.NUMBA_CUDA, installs.MLIR], ids=str
)
def test_our_barrier_takes_the_drivers_place_even_in_a_cached_kernel(install, gpu, tmp_path):
    python, machine = install.get(), {**gpu(), **home("13.0"), "cwd": tmp_path}
    load = LOAD_MLIR if install.mlir else LOAD
    source = load.replace("x[0] = math.sin(x[1])", "cuda.cg.this_grid().sync()")
    source = source.replace(")\ndef kernel", ", cache=True)\ndef kernel")
    (tmp_path / "kernels.py").write_text(LEND_ROW_STACK + source + BARRIERS_PTX)
    assert python.stock("import kernels", **machine).value == [True, False, 0]
    assert python.booted("import kernels", **machine).value == [False, True, 0]
    is_stored = not install.mlir  # whose cache would forget to launch it cooperatively
    assert python.booted("import kernels", **machine).value == [False, True, is_stored]
    assert python.stock("import kernels", **machine).value == [not is_stored, is_stored, 1]


def test_a_cudadevrt_that_links_is_still_linked(numba_cuda, gpu):
    """The user's own PTX needs another of its functions."""
    ptx = """.version 7.0\n.target sm_75\n.address_size 64
.extern .func (.param .b32 r) cudaCGSynchronizeGrid(.param .b64 handle, .param .b32 flags);
.visible .func (.param .b32 status) mine(.param .b64 out)
{ .param .b32 r; .param .b64 h; .param .b32 f; call (r), cudaCGSynchronizeGrid, (h, f); st.param.b32 [status], 0; ret; }"""
    declare = (
        f"mine = cuda.declare_device('mine', 'int32()', link=[cuda.PTXSource({ptx.encode()!r})])"
    )
    program = LOAD_BARRIER.replace(".sync()", ".sync(); mine()").replace(
        "@cuda", f"{declare}\n@cuda"
    )
    assert numba_cuda.stock(LEND_ROW_STACK + program, **gpu()).value
    assert "grid-barrier" in numba_cuda.booted(program + STATUS, **gpu()).value["repairs"]


def without_nvjitlink(gpu, core):
    machine = {**gpu(), **home("13.0"), "path": [cache.wheels(f"cuda-core=={core}")]}
    return installs.NUMBA_CUDA._replace(toolkits="").get(), machine


@pytest.mark.parametrize(
    "core, stock", [("0.6.0", 0), ("0.7.0", -11), ("1.1.0", -11), ("1.1.1", 0)]
)
def test_the_drivers_link_keeps_its_options(core, stock, gpu):
    python, machine = without_nvjitlink(gpu, core)
    assert python.stock(LEND_ROW_STACK + LOAD, PYTHONFAULTHANDLER=1, **machine).returncode == stock
    result = python.booted(LOAD + STATUS, **machine)
    assert ("link-memory" in result.value["repairs"], result.warnings) == (bool(stock), 0)


def test_a_link_that_the_driver_refuses_keeps_cuda_cores_error(gpu):
    python, machine = without_nvjitlink(gpu, "0.7.0")
    program = LOAD.replace('[:])")', '[:])", link=[cuda.PTXSource(b".version 99.9")])')
    error = python.stock(LEND_ROW_STACK + program, **machine).stderr.strip().splitlines()[-1]
    assert "Unsupported .version 99.9" in error
    assert error in python.booted(program, **machine).stderr


def test_a_link_by_nvjitlink_is_left_to_cuda_core(numba_cuda, gpu):
    result = numba_cuda.booted(LOAD + STATUS, path=[cache.wheels("cuda-core==0.7.0")], **gpu())
    assert result.value["usable"] and "link-memory" not in result.value["repairs"]


@pytest.mark.parametrize("copied", [False, True], ids=["in stubs", "copied out"])
def test_a_stub_on_the_loaders_path_is_passed_over(built_in, gpu, tmp_path, copied):
    stubs = cache.conda("cuda-driver-dev", "cuda-version=12.4") / "targets/x86_64-linux/lib/stubs"
    if copied:
        stubs = shutil.copytree(stubs, tmp_path / "lib")
    machine = {**gpu(), **home("12.4")}
    machine["LD_LIBRARY_PATH"] = f"{stubs}:{machine['LD_LIBRARY_PATH']}"
    assert "CUDA_ERROR_STUB_LIBRARY" in built_in.stock(LOAD, **machine).stderr
    assert built_in.booted(LOAD, **machine).value == "GeForce RTX 3050"


def test_wsls_driver_wins_over_a_native_one(built_in, tmp_path):
    standins.driver(tmp_path / "usr/lib/wsl/lib")
    standins.driver(tmp_path / "usr/lib/x86_64-linux-gnu", gpu="native", init=100)
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/dxg").touch()
    machine = {"files": tmp_path, **home("12.4")}
    assert "CUDA_ERROR_NO_DEVICE" in built_in.stock(LOAD, **machine).stderr
    assert built_in.booted(LOAD, **machine).value == "GeForce RTX 3050"


def test_a_containers_driver_is_found_without_ld_library_path(built_in, tmp_path):
    standins.driver(tmp_path / "usr/local/nvidia/lib64")
    assert "driver library cannot be found" in built_in.stock(LOAD, files=tmp_path).stderr
    assert built_in.booted(LOAD, files=tmp_path).value == "GeForce RTX 3050"


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH"])
@pytest.mark.parametrize(
    "typed", ['"{}"', " '{}/' ", "{}/nvvm", "{}/nvvm/lib64/libnvvm.so.4", "$BASE/{name}"]
)
def test_a_home_that_is_nearly_right_is_taken_as_meant(built_in, variable, typed):
    toolkit = installs.system_toolkit("12.4")
    machine = {variable: typed.format(toolkit, name=toolkit.name), "BASE": toolkit.parent}
    assert built_in.stock(COMPILE, **machine).returncode == 1
    result = built_in.booted(COMPILE, **machine)
    assert (result.value["release"], result.warnings) == ("12.4", 1)
    assert f"Using {toolkit}." in result.stderr


@pytest.mark.parametrize("variable", ["CUDA_HOME", "NUMBA_CUDA_DRIVER"])
def test_a_stale_variable_is_ignored(built_in, gpu, variable):
    machine = {**gpu(), **home("12.4"), variable: "/usr/local/cuda-10.2"}
    assert built_in.stock(LOAD, **machine).returncode == 1
    result = built_in.booted(LOAD, **machine)
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 1)
    assert f"{variable}=/usr/local/cuda-10.2" in result.stderr


def test_nemos_numbapro_variables_are_honoured(no_toolkit):
    toolkit = installs.system_toolkit("12.4")
    machine = {
        "NUMBAPRO_NVVM": toolkit / "nvvm/lib64/libnvvm.so.4",
        "NUMBAPRO_LIBDEVICE": f"{toolkit}/nvvm/libdevice/",
    }
    assert "libNVVM cannot be found" in no_toolkit.stock(COMPILE, **machine).stderr
    result = no_toolkit.booted(COMPILE, **machine)
    assert (result.value["release"], result.warnings) == ("12.4", 0)


def test_numba_cuda_is_activated_where_a_restart_would_do_so(old_built_in, tmp_path):
    """It is installed while Python runs, as from a notebook."""
    folder, results = cache.wheels("numba-cuda==0.4.0"), []
    for line in ("", "import numba_bootstrap\n"):
        cache.link_tree(old_built_in.prefix, tmp_path / str(len(results)))
        python = installs.OLD_BUILT_IN.at(tmp_path / str(len(results)))
        install = f"shutil.copytree({str(folder)!r}, {str(python.site)!r}, dirs_exist_ok=True)"
        program = f"{line}import numba, shutil\n{install}\n{COMPILE}"
        program += "print(json.dumps(cuda.implementation))"
        results.append(python.stock(program, **home("12.4")).value)
    assert results == ["Built-in", "NVIDIA"]


def test_python_dash_s_keeps_the_built_in_target(numba_cuda):
    program = "import numba_bootstrap\n" + COMPILE + "print(json.dumps(cuda.implementation))"
    assert numba_cuda.call("-S", "-c", program, path=[numba_cuda.site]).value == "Built-in"


def test_an_old_gpu_gets_the_toolkit_that_still_knows_it(built_in, gpu):
    machine = {**gpu(gpu="GeForce GTX 1080", cc=(6, 1)), **home("13.0")}
    assert "compute_61" in built_in.stock(LOAD, **machine).stderr
    assert built_in.booted(LOAD, **machine).value == "GeForce GTX 1080"


def test_a_numba_before_0_57_gets_cuda_11():
    python = Install("3.10", "0.56.4", "pip 11.8", extra=("setuptools<81",)).get()
    assert python.stock(COMPILE, **home("12.4")).returncode == 1
    assert python.booted(COMPILE, **home("12.4")).value["release"] == "11.8"


def test_a_home_that_a_conda_package_has_set_draws_no_warning():
    python = Install("3.13", installs.NEWEST_NUMBA, "conda 13.0").get()
    result = python.booted(
        COMPILE, CUDA_PATH=python.prefix / "targets/x86_64-linux", CUDA_HOME=python.prefix
    )
    assert (result.value["release"], result.warnings) == ("13.0", 0)


@pytest.mark.parametrize(
    "install, error",
    [
        (Install("3.11", "0.61.2", "pip 12.9", "0.15.2"), "CUDA bindings not found"),
        (installs.NUMBA_CUDA._replace(toolkits=""), 'Failure finding "libcudart.so'),
    ],
)
@pytest.mark.parametrize("simulator", [0, 1])
def test_numba_cuda_imports_without_what_it_can_do_without(install, error, simulator):
    python, program = install.get(), "from numba import cuda; print(int(cuda.is_available()))"
    assert error in python.stock(program, NUMBA_ENABLE_CUDASIM=simulator).stderr
    assert python.booted(program, NUMBA_ENABLE_CUDASIM=simulator).value == simulator


def test_a_libnvvm_too_old_for_nvjitlink_links_with_lto_off(gpu):
    extra = (*installs.toolkit_wheels("13.0", linker=True)[1:], *installs.NUMBA_CUDA.extra)
    python, machine = (
        installs.NUMBA_CUDA._replace(toolkits="", extra=extra).get(),
        {**gpu(), **home("11.8")},
    )
    assert "IR version 1.9 incompatible" in python.stock(LEND_ROW_STACK + LOAD, **machine).stderr
    result = python.booted(LOAD, **machine)
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 1)
    assert "So LTO is off, which" in result.stderr and "'nvidia-nvvm==13.0.*'" in result.stderr


def test_a_kernel_loops_over_an_awkward_array(numba_cuda):
    program = """
import awkward, numba
from numba import cuda
awkward.numba.register_and_check()
def total(values, out):
    for value in values:
        out[0] += value
signature = (numba.typeof(awkward.Array([1.5])), numba.float64[:])
print(int("add.f64" in cuda.compile_ptx(total, signature, cc=(8, 0))[0]))
"""
    path = [cache.wheels("awkward==2.15.1", "awkward-cpp==59", "fsspec")]
    assert "lowering iternext" in numba_cuda.stock(LEND_ROW_STACK + program, path=path).stderr
    assert numba_cuda.booted(program, path=path).value == 1
