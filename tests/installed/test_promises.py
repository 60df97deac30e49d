"""The promises of docs/architecture.md, in their order, and the orders of import."""

import pytest

from ..support import cache, installs
from ..support.machine import IMPORT
from ..support.programs import COMPILE, LEND_ROW_STACK, LOAD, STATUS

AUDIT = """
import sys
events = []
def audit(event, args):
    writes = event == "open" and isinstance(args[2], int) and args[2] & 3
    if writes or event.startswith(("subprocess", "os.exec", "os.fork", "os.posix_spawn", "os.system",
                                   "os.mkdir", "os.rename", "os.remove", "os.symlink", "ctypes.dlopen")):
        events.append([event, str(args[0])])
sys.addaudithook(audit)
sys.dont_write_bytecode = True
"""


def test_the_import_is_safe(built_in, gpu):
    program = (
        AUDIT
        + f"""
before = set(sys.modules)
{IMPORT}
new = sorted(name for name in set(sys.modules) - before if not name.startswith("numba_bootstrap"))
assert not events and "libcuda" not in open("/proc/self/maps").read(), events
import json; print(json.dumps(new))
"""
    )
    result = built_in.stock(program, CUDA_HOME="/stale", NUMBA_BOOTSTRAP_BACKEND="metal", **gpu())
    assert (result.value, result.stderr) == (["__future__"], "")


def test_warnings_wait_for_a_gpu_target_and_never_raise(built_in):
    program = IMPORT + "import numba, sys; print('target', file=sys.stderr)\n" + COMPILE
    result = built_in.call("-W", "error::RuntimeWarning", "-c", program, NUMBA_BOOTSTRAP="maybe")
    assert result.value and result.warnings == 1
    assert result.stderr.startswith("target") and "NUMBA_BOOTSTRAP=maybe" in result.stderr


def test_a_bug_of_ours_is_one_warning_and_numba_carries_on(no_toolkit):
    broken = "_cuda.discovery.stock.picks"
    module = broken.rpartition(".")[0]
    plant = f"import numba_bootstrap.{module}\nnumba_bootstrap.{broken} = lambda *args: 1 / 0\n"
    result = no_toolkit.booted(plant + COMPILE + STATUS, CUDA_HOME=installs.system_toolkit("12.4"))
    assert result.warnings == 1
    assert [f for f in result.value["findings"] if "ZeroDivisionError" in f["text"]]


def test_where_stock_works_its_toolkit_stays(built_in, gpu):
    """The environment's wheels are newer and would fit, but Numba would take the system's."""
    machine = {"CUDA_HOME": installs.system_toolkit("12.4"), **gpu()}
    assert built_in.booted(COMPILE, **machine).value == built_in.stock(COMPILE, **machine).value


def test_the_driver_is_never_initialised(built_in, gpu, log):
    fork = f"""
import os, sys
{COMPILE}
assert numba_bootstrap.status().to_dict()["gpus"]
assert open({str(log)!r}).read() == ""
sys.stdout.flush()
if os.fork():
    sys.exit(os.wait()[1] != 0)
"""
    assert built_in.booted(fork + LOAD, **gpu()).value == "GeForce RTX 3050"


def test_nor_is_it_by_asking_cuda_11s_cudart_for_its_version(gpu, log):
    python = installs.NUMBA_CUDA._replace(toolkits="").get()
    machine = {"CUDA_HOME": installs.system_toolkit("11.8"), **gpu()}
    log.touch()
    assert python.booted("from numba import cuda; print(1)", **machine).value == 1
    assert "cuInit" not in log.read_text()


def test_no_variable_is_changed_on_linux_with_cuda(built_in, gpu):
    program = f"import os; before = dict(os.environ)\n{IMPORT}{LOAD}assert os.environ == before"
    assert built_in.stock(program, CUDA_VISIBLE_DEVICES="0", CUDA_HOME="/stale", **gpu()).value


def test_the_users_driver_wins(built_in, gpu):
    chosen = gpu(gpu="chosen")["LD_LIBRARY_PATH"] + "/libcuda.so.1"
    assert built_in.booted(LOAD, NUMBA_CUDA_DRIVER=chosen, **gpu()).value == "chosen"
    off = built_in.booted(LOAD, NUMBA_CUDA_DRIVER=0, **gpu())
    assert "driver library cannot be found" in off.stderr and off.warnings == 0


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_a_pinned_toolkit_is_used_or_fails(python, request, tmp_path):
    python, toolkit = request.getfixturevalue(python), installs.system_toolkit("12.4")
    result = python.booted(COMPILE, NUMBA_BOOTSTRAP_TOOLKIT=f'"{toolkit}/"')
    assert all(
        path.startswith(str(toolkit)) for path in result.value["libraries"] if "JitLink" not in path
    )
    failed = python.booted(COMPILE, NUMBA_BOOTSTRAP_TOOLKIT=tmp_path, CUDA_HOME=toolkit)
    assert (
        f"is not in NUMBA_BOOTSTRAP_TOOLKIT={tmp_path}"
        in failed.stderr.split("NvvmSupportError")[-1]
    )


def test_nothing_is_written_and_libraries_load_by_absolute_path(built_in, gpu):
    program = f"import numba.core.config\n{AUDIT}{IMPORT}{LOAD}print(json.dumps(events))"
    events = built_in.stock(program, **gpu()).value
    assert {event for event, _ in events} == {"ctypes.dlopen"}
    ours = [name for _, name in events if "nvvm" in name or "cudart" in name or "nvidia-ml" in name]
    assert len(ours) >= 2 and all(name.startswith("/") for name in ours)


def test_nothing_loads_from_the_current_directory_that_numba_would_not(no_toolkit, tmp_path):
    cache.link_tree(cache.wheels(*installs.toolkit_wheels("12.4")), tmp_path)
    cache.link_tree(installs.system_toolkit("12.4"), tmp_path)
    (tmp_path / "main.py").write_text(STATUS)
    relative = {"LD_LIBRARY_PATH": ":.:lib64:nvvm/lib64", "PATH": "bin:/usr/bin:/bin"}
    assert no_toolkit.call("-m", "main", cwd=tmp_path, **relative).value["libraries"] == {}


FAILURE = """
import json
from numba import cuda
try:
    cuda.jit("void(float32[:])")(lambda x: None)
except Exception as error:
    print(json.dumps([type(error).__module__, str(error), error.__cause__ is not None]))
"""


@pytest.mark.parametrize(
    "install, device, expected",
    [
        (installs.NO_TOOLKIT, {}, "'nvidia-cuda-nvcc-cu12==12.9.*'"),
        (installs.NUMBA_CUDA._replace(toolkits=""), {}, "'nvidia-cuda-nvcc-cu12==12.9.*'"),
        (installs.NUMBA_CUDA, {"cc": (6, 1)}, "'nvidia-cuda-nvcc-cu12==12.9.*'"),
        (installs.NUMBA_CUDA, {"release": "550.54"}, "'cuda-bindings==12.*'"),
        (installs.BUILT_IN, {"init": 802}, "nvidia-fabricmanager"),
    ],
)
def test_an_error_names_the_cause_and_the_fix(install, device, expected, gpu):
    python, machine = install.get(), gpu(**device)
    module, message, chained = python.booted(FAILURE, **machine).value
    assert module == "numba.cuda.cudadrv.error" and expected in message and chained
    program = "from numba import cuda; print(int(cuda.is_available()))"
    stock = python.stock(LEND_ROW_STACK + program, is_setup=False, **machine)
    assert python.booted(program, **machine).value == (0 if stock.returncode else stock.value)


def test_a_users_own_error_is_not_explained_away(built_in, gpu):
    """It is raised in the linker, which we wrap, while an unsupported workaround is in use."""
    program = 'from numba import cuda\ncuda.jit("void()", link=["gone.ptx"])(lambda: None)'
    result = built_in.booted(program, **gpu(release="550.54"))
    assert result.warnings == 1 and "numba_bootstrap/" not in result.stderr
    assert result.stderr.endswith("LinkerError: gone.ptx not found\n")


def test_a_fork_after_use_is_explained(built_in, gpu):
    program = (
        LOAD
        + "import os\nif os.fork(): os.wait()\nelse: cuda.cudadrv.driver.driver.get_device_count()"
    )
    assert "`spawn` method" in built_in.booted(program, **gpu()).stderr


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
@pytest.mark.parametrize("before", ["import numba", "import numba.cuda"])
def test_a_late_import_patches_in_place(python, before, request, gpu):
    result = request.getfixturevalue(python).stock(f"{before}\n{IMPORT}{LOAD}", **gpu())
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 0)


def test_an_import_after_a_failed_compile_fixes_it(built_in):
    first = "from numba import cuda\nassert not cuda.cudadrv.nvvm.is_available()\n"
    assert built_in.stock(first + IMPORT + COMPILE).value["release"] == "12.9"


def test_an_import_after_the_wrong_library_fixes_what_it_can_and_says_so(built_in, gpu):
    machine = {"CUDA_HOME": installs.system_toolkit("13.0"), **gpu(release="570.86")}
    path = [cache.wheels(*installs.toolkit_wheels("12.4"))]
    result = built_in.stock(COMPILE + IMPORT + LOAD, path=path, **machine)
    assert result.value == "GeForce RTX 3050"
    assert result.stderr.count("move `import numba_bootstrap` up") == 1


def test_uninstall_restores_every_object(built_in, gpu):
    program = f"""
import json, sys, numba.cuda, numba.cuda.cudadrv.runtime
def snapshot():
    owners = [m for name, m in sys.modules.items() if name.startswith("numba.cuda")]
    owners += [c for m in owners for c in vars(m).values() if isinstance(c, type)]
    return {{(repr(o), name): (id(v), id(getattr(v, "__code__", 0))) for o in owners for name, v in vars(o).items() if callable(v)}}
before, finders = snapshot(), list(sys.meta_path)
{IMPORT}
def changed():
    now = snapshot()
    return sum(now[key] != value for key, value in before.items())
patched = changed()
numba_bootstrap.install()
numba_bootstrap.uninstall()
print(json.dumps([patched > 10, changed(), sys.meta_path == finders, numba.cuda.is_available()]))
"""
    assert built_in.stock(program, **gpu()).value == [True, 0, True, False]


def test_install_works_again_after_uninstall(built_in):
    program = "import numba.cuda\nnumba_bootstrap.uninstall()\nnumba_bootstrap.install()\n"
    assert built_in.booted(program + COMPILE).value["release"] == "12.9"


def test_off_does_nothing(built_in):
    assert "libNVVM cannot be found" in built_in.booted(COMPILE, NUMBA_BOOTSTRAP=" Off ").stderr
    assert built_in.booted(STATUS, NUMBA_BOOTSTRAP="off").value["active"] is False


def test_strict_raises_only_where_the_gpu_cannot_work(built_in, gpu):
    assert "BootstrapError: No NVIDIA GPU" in built_in.booted("", NUMBA_BOOTSTRAP="strict").stderr
    assert "BootstrapError" in built_in.booted("numba_bootstrap.install(strict=True)").stderr
    assert built_in.booted(LOAD, NUMBA_BOOTSTRAP="strict", **gpu()).value
    assert built_in.cli("doctor", NUMBA_BOOTSTRAP="strict").stdout.startswith(
        "Kernels compile, but cannot run. No NVIDIA GPU"
    )


def test_debug_traces_places_and_decisions(built_in):
    trace = built_in.booted(COMPILE, NUMBA_BOOTSTRAP_DEBUG=1).stderr
    assert f"looked in {built_in.site}" in trace and "chose libNVVM 12.9" in trace


def test_status_imports_no_numba_and_renders_three_ways(built_in, tmp_path):
    program = """
import json, sys
report = numba_bootstrap.status()
assert isinstance(report, numba_bootstrap.Report) and not {"numba", "numpy"} & set(sys.modules)
print(json.dumps([str(report), report.to_dict(), report._repr_html_()]))
"""
    text, data, html = built_in.booted(program, CUDA_HOME="/<script>").value
    assert "libNVVM 12.9" in text and (data["schema"], data["libraries"]["nvvm"]["origin"]) == (
        1,
        "pip",
    )
    assert html.startswith("<table>") and "&lt;script&gt;" in html and "<script>" not in html


def test_a_launch_runs_none_of_our_code(built_in, gpu):
    trace = """
import sys
x, files = cuda.device_array(2, "float32"), set()
kernel[1, 1](x)
sys.setprofile(lambda frame, event, arg: files.add(frame.f_code.co_filename))
kernel[1, 1](x)
sys.setprofile(None)
print(json.dumps(sorted(files)))
"""
    files = built_in.booted(LOAD + trace, **gpu(release="550.54")).value
    assert any("dispatcher" in file for file in files)
    assert not [file for file in files if "numba_bootstrap" in file]


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_sixteen_threads_can_install_and_compile_at_once(python, request):
    program = f"""
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import numba, numba_bootstrap
numba_bootstrap.uninstall()  # the import lock would let only one thread into its `install()`
barrier = threading.Barrier(16)
sys.setswitchinterval(1e-5)
def work(_):
    barrier.wait()
    numba_bootstrap.install()
    exec({COMPILE!r}, {{}})
list(ThreadPoolExecutor(16).map(work, range(16)))
print(sum(type(finder).__name__ == "ImportHook" for finder in sys.meta_path))
"""
    result = request.getfixturevalue(python).stock(program, CUDA_HOME="/stale")
    assert (result.value, result.warnings) == (1, 1)


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_workers_compile(built_in, tmp_path, method):
    (tmp_path / "main.py").write_text(f"""{IMPORT}import importlib, multiprocessing
importlib.reload(numba_bootstrap)
if __name__ == "__main__":
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        pool.apply(exec, ({COMPILE + "sys.stdout.flush()"!r}, {{}}))
""")
    assert built_in.call(tmp_path / "main.py").value["release"] == "12.9"


@pytest.mark.parametrize(
    "python, others", [("built_in", "numpy_names"), ("numba_cuda", "driver_symbols")]
)
def test_a_sound_machine_loads_no_code_for_other_targets_or_for_faults(
    python, others, request, gpu
):
    program = """
import json, sys
from numba import cuda
cuda.compile_ptx(lambda: None, (), cc=(8, 0))
print(json.dumps([name.rpartition(".")[2] for name in sys.modules if "numba_bootstrap" in name]))
"""
    loaded = set(request.getfixturevalue(python).booted(program, **gpu()).value)
    assert "library_search" in loaded
    assert not loaded & {others, "ansi_paths", "verdict", "causes", "driver_faults", "installers"}


@pytest.mark.parametrize("target", ["built_in", "numba_cuda"])
def test_a_sound_program_loads_no_text_of_a_fault_that_it_has_not_met(target, request, gpu):
    show = "\nimport json, sys; print(json.dumps([m for m in sys.modules if 'bootstrap._' in m]))"
    loaded = request.getfixturevalue(target).booted(LOAD + show, **gpu()).value
    lazy = ("._faults.", "._report", "._install", "._explain", "._doctor", ".backend")
    assert [m for m in loaded if any(part in m for part in lazy)] == [
        "numba_bootstrap._faults.settings"
    ]
