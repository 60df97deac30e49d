"""What has been released. A name may be added, but none here may go or change.

The files in `released` were written by the release that their folder names.
"""

import ast
import inspect
import json
import re
import shutil
from pathlib import Path

import pytest

import numba_bootstrap
from numba_bootstrap import _backends
from numba_bootstrap._explain.catalogue import FAULTS
from numba_bootstrap._report import ASSUMED, LIBRARY, PASSED_OVER

from ...support.cache import REPO
from ..trees import RELEASED, RELEASES, toolkit, write

FLAGS = {
    "doctor": "--json --markdown --verbose -v --timeout --require-gpu --strict --driver --gpu --machine --target",
    "fix": "--yes -y --timeout --dry-run --driver --gpu --machine --requirements --target --check",
    "selftest": "--json --require-gpu --bench --profile --size --timeout --sustained --driver --gpu --machine --target",
    "explain": "--json",
    "compare": "--json",
    "env": "--shell bash fish powershell cmd --build",
    "run": "-m",
    "enable": "",
    "disable": "",
}
REPORT_KEYS = "schema version ok active backend target driver gpus libraries passed_over repairs variables findings usable reason host time packages trials verdict repair_states verdicts job"
FINDING_KEYS = "level code text found fix alternative"
VARIABLES = """NUMBA_BOOTSTRAP NUMBA_BOOTSTRAP_BACKEND NUMBA_BOOTSTRAP_TOOLKIT NUMBA_BOOTSTRAP_DEBUG CUDA_HOME
CUDA_PATH NUMBA_CUDA_DRIVER NUMBAPRO_NVVM NUMBAPRO_LIBDEVICE NUMBA_CUDA_USE_NVIDIA_BINDING BOOTSTRAP_SET_ROCM_PATH
ASTCANOPY_CLANG_RESOURCE_DIR ROCM_PATH ROCM_HOME DTK_HOME DTKROOT ROCMLITE_LIBRARY_PATH NUMBA_HSA_DRIVER
HSAILBIN NUMBA_ROCM_BC_PATH NUMBA_CAPTURED_ERRORS NUMBA_HIP_LIBCLANG_FILE NO_COLOR NUMBA_BOOTSTRAP_DISABLE"""
CODES = """binding changed cuinit-failed driver driver-broken driver-missing gpu initialised-early
internal-error invalid-setting kfd-missing kfd-permission last-resort late-import libdevice-missing
libnvvm-missing libnvvm-refused libnvvm-unfit library llvm-too-old managed-python missing-dependency
mixed-toolkit mlir ncu-old ncu-permission nemo nemo-check no-gpu no-nvcc no-rocm-target numba-broken
numba-missing numbast nvjitlink-shadowed nvjitlink-too-new off partial-toolkit passed-over repair
rocm-mismatch rocm-missing switched-off system target toolkit torch torch-build unchanged
unknown-target variable version-skew wsl-no-gpu wsl-path damaged-file declared driver-too-old
hidden-package invalid-ptx no-probe timed-out torch-too-new bad-launch bindings-missing context-refused
crash damaged-package driver-error foreign-context hardware kernel-failed launch-timeout link-failed
missing-library misuse mps no-cache-folder no-kernel-image no-ptx-compiler no-such-device not-imported
not-licensed nvml-silent nvrtc-refuses nvvm-refuses out-of-memory refused-value repair-off rocm-wsl typing
assumed unknown-status unsupported wrong-arguments wrong-context build-architecture container-runtime hip-lacks
hip-status lazy-name njit-helper no-torch not-built numbas-types old-assembler old-system-library simulator"""
REPAIRS = """assembler binding-module clang-headers driver-library driver-symbols library-search lto-off
min-max numpy-names ptx-version redirector roc-toolchain rocmlite runtime-version architectures
foreign-iterators moved-types nemo-bf16 old-setting ansi-paths argument-types device-ids explanations
grid-barrier link-memory kernel-cache libdevice-check reload-init workers atomics-check binding-enums bool-type
comgr-enums cpp-architecture cpp-headers debug-tables hidden-arguments hip-cache hip-header hip-libclang
hip-libraries hip-llvm hip-llvm-targets hip-results hip-stale-library host-arrays inner-annotations ipc-handles
jax-arrays long-tuples mixed-bfloat16 no-capture shared-cache shuffle-mode complex-division allocator"""
STAGES = """environment, driver, libNVVM, libdevice maths, shared memory, atomics, min and max, naive GEMM,
tiled GEMM, mma.sync GEMM, wgmma GEMM, CUDA C++, Numbast, torch, bench, ROCm device, ROCm maths,
ROCm naive GEMM, ROCm tiled GEMM, Turing GEMM, launch"""
EACH_RELEASE = pytest.mark.parametrize("release", RELEASES)
FROM_0_2 = pytest.mark.parametrize("release", RELEASES[1:])


def test_the_python_interface():
    assert {
        "BootstrapError",
        "Report",
        "install",
        "status",
        "uninstall",
        "compile_for",
        "explain",
    } <= {*numba_bootstrap.__all__}
    assert issubclass(numba_bootstrap.BootstrapError, RuntimeError)
    assert numba_bootstrap.BootstrapError.__module__ == "numba_bootstrap"
    inspect.signature(numba_bootstrap.install).bind(True)
    assert inspect.signature(numba_bootstrap.install).parameters["strict"].default is False
    for function in (numba_bootstrap.install, numba_bootstrap.status, numba_bootstrap.uninstall):
        inspect.signature(function).bind()
    assert inspect.signature(numba_bootstrap.status).parameters["probe"].default is False
    inspect.signature(numba_bootstrap.compile_for).bind(kernel=None, args=(), gpu="T4")
    inspect.signature(numba_bootstrap.explain).bind(error=None)
    members = {"to_dict", "_repr_html_", "__str__", "usable", "reason", "findings"}
    assert members <= vars(numba_bootstrap.Report).keys()


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags(command, python):
    result = python("-m", "numba_bootstrap", command, "--help")
    assert result.returncode == 0
    assert set(FLAGS[command].split()) <= set(re.findall(r"[\w-]+", result.stdout))


def test_the_exit_statuses_and_the_json(python, tmp_path):
    assert python("-m", "numba_bootstrap", "--version").stdout == f"{numba_bootstrap.__version__}\n"
    assert python("-m", "numba_bootstrap", "repair").returncode == 2
    assert python("-m", "numba_bootstrap", "run", "-c", "raise SystemExit(5)").returncode == 5
    result = python("-m", "numba_bootstrap", "doctor", "--json", NUMBA_BOOTSTRAP_TOOLKIT=tmp_path)
    document = json.loads(result.stdout)
    assert (result.returncode, document["schema"], document["ok"]) == (1, 1, False)
    assert set(REPORT_KEYS.split()) <= document.keys()
    assert document["target"].keys() >= {"name", "version"}
    for finding in document["findings"]:
        assert set(FINDING_KEYS.split()) <= finding.keys()
        assert finding["level"] in ("ok", "note", "warning", "fault")
    assert "libnvvm-missing" in [finding["code"] for finding in document["findings"]]


def assert_has_the_shape(new, old):
    """Every key is still there, with a value of its type."""
    assert type(new) is type(old)
    if isinstance(old, dict):
        for key in old:
            assert_has_the_shape(new[key], old[key])
    elif isinstance(old, list) and old:
        assert_has_the_shape(new[0], old[0])


@FROM_0_2
def test_a_released_report_keeps_its_shape_and_can_be_compared(python, tmp_path, release):
    saved = RELEASED / release / "doctor.json"
    old = json.loads(saved.read_text())
    toolkit(tmp_path / "cuda", "12.2")
    toolkit(tmp_path / "newer", "13.0")
    for name in ("lib64/libcudadevrt.a", "include/cuda_runtime.h"):
        write(tmp_path / "cuda" / name)
    machine = {"CUDA_HOME": tmp_path / "cuda", "CUDA_PATH": tmp_path / "newer"}
    options = ["--json", "--driver", "535", "--gpu", "T4", "--timeout", "0.01"]
    text = python("-m", "numba_bootstrap", "doctor", *options, **machine).stdout
    old["libraries"] = {kind: old["libraries"][kind] for kind in ("nvvm", "libdevice", "cudart")}
    assert_has_the_shape(
        json.loads(text), {**old, "repairs": {}, **({"packages": {}} if "packages" in old else {})}
    )
    compared = python("-m", "numba_bootstrap", "compare", saved, "-", input=text)
    assert compared.returncode == 1 and "node1" in compared.stdout


def test_each_released_repair_can_be_named():
    assert set(REPAIRS.split()) <= {r.code for r in _backends.repairs(*_backends.BACKENDS)}


def codes_in(source):
    """Those that findings are made with, as in `Finding(LEVEL, CODE, ...)`."""
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    made = [
        call.args[1] for call in calls if getattr(call.func, "id", "") == "Finding" and call.args
    ]
    return {code.value for code in made if isinstance(code, ast.Constant)}


def test_each_released_code_is_still_given():
    codes = {fault.code for fault in FAULTS.values()} | {ASSUMED, LIBRARY, PASSED_OVER}
    for file in REPO.glob("numba_bootstrap/**/*.py"):
        codes |= codes_in(file.read_text("utf-8"))
    assert set(CODES.split()) - codes == {
        "toolkit",
        "mlir",
    }  # ROCm's, which the next test sees; and a target's tag


@pytest.mark.parametrize(
    "options, backend, codes",
    [
        (["--driver", "535", "--gpu", "T4"], "cuda", {"target", "declared", "gpu", "library"}),
        ([], "rocm", {"toolkit", "library"}),
    ],
)
def test_a_report_has_its_released_codes(options, backend, codes, python, tmp_path):
    toolkit(tmp_path / "cuda", "12.2")
    write(tmp_path / "rocm/lib/libhsa-runtime64.so")
    machine = {"CUDA_HOME": tmp_path / "cuda", "ROCM_PATH": tmp_path / "rocm"}
    command = ["-m", "numba_bootstrap", "doctor", "--json", "--timeout", "0.01", *options]
    report = json.loads(python(*command, NUMBA_BOOTSTRAP_BACKEND=backend, **machine).stdout)
    assert codes <= {finding["code"] for finding in report["findings"]}


def test_each_released_variable_is_still_read_or_set(python, tmp_path):
    """Each use of a variable is watched, as both backends and the neighbours go to work."""
    toolkit(tmp_path / "cuda", "12.2")
    write(tmp_path / "rocm/lib/libhsa-runtime64.so")
    program = """
import json, os, sys
used, plain = set(), type(os.environ).__getitem__
class Watched(dict):
    def get(self, name, *default): return used.add(name) or super().get(name, *default)
    def __contains__(self, name): return used.add(name) or super().__contains__(name)
type(os.environ).__getitem__ = lambda self, name: used.add(name) or plain(self, name)
from numba_bootstrap import _backends, _core, install, uninstall
from numba_bootstrap._cli import terminal
from numba_bootstrap._neighbours import clang
host = _core.host.Host.current()
host.environ = Watched(host.environ)
_backends.chosen(host), clang.resource_folder(host), terminal.mark("ok")
for name in _backends.BACKENDS:
    _backends.load(f"_{name}.backend").describe(None, host, None)
print(json.dumps(sorted(used)))
"""
    machine = {"CUDA_HOME": tmp_path / "cuda", "ROCM_PATH": tmp_path / "rocm"}
    used = python("-c", program, **machine).value
    assert set(VARIABLES.split()) - set(used) == {
        "NUMBA_CAPTURED_ERRORS"
    }  # DTK's: see test_rocm.py


def test_the_stage_names():
    from numba_bootstrap.selftest import _stages

    assert set(re.split(r",\s", STAGES)) <= _stages.STAGES.keys()


@EACH_RELEASE
def test_the_record_opens(python, tmp_path, release):
    (record,) = RELEASED.glob(f"{release}/selftest-*.json")
    (tmp_path / "numba-bootstrap").mkdir()
    shutil.copy(record, tmp_path / "numba-bootstrap")
    # The file's name comes from the host and the environment that it was written for.
    program = """
import socket, sys
socket.gethostname, sys.prefix = lambda: "node1", "/srv/env"
from numba_bootstrap.__main__ import main
main(["doctor", "--timeout", "0.01"])
"""
    output = python("-c", program, XDG_DATA_HOME=tmp_path).stdout
    assert f"self-test passed, {json.loads(record.read_text())['time']}" in output
    assert (
        "GPU: Tesla T4 -> none" in output
        and "variable CUDA_HOME: /usr/local/cuda -> none" in output
    )


@EACH_RELEASE
def test_the_autoload_file_works_and_can_be_removed(python, tmp_path, release):
    site = tmp_path / "site"
    (site / "numba").mkdir(parents=True)
    (site / "numba/__init__.py").touch()
    file = Path(shutil.copy(RELEASED / release / "numba_bootstrap_autoload.pth", site))
    program = f"""
import site, sys, sysconfig
sys.path.insert(0, {str(site)!r})
site.addsitedir({str(site)!r})
assert "numba_bootstrap" not in sys.modules
import numba
assert sys.modules["numba_bootstrap"].status().to_dict()["active"]
sysconfig.get_path = lambda name: {str(site)!r}
from numba_bootstrap.__main__ import main
sys.exit(main(["disable"]))
"""
    result = python("-c", program)
    assert result.returncode == 0 and not file.exists(), result.output


@FROM_0_2
def test_the_autoload_module_of_python_3_15_works(python, tmp_path, release):
    (tmp_path / "numba.py").touch()
    module, function = (
        (RELEASED / release / "numba_bootstrap_autoload.start").read_text().split()[-1].split(":")
    )
    shutil.copy(RELEASED / f"{release}/{module}.py.txt", tmp_path / f"{module}.py")
    program = f"import {module}, sys; {module}.{function}(); import numba\n"
    assert python("-c", program + "print(int('numba_bootstrap' in sys.modules))").value == 1


def test_the_recipe_and_the_changelog_have_this_version():
    assert (
        f'version: "{numba_bootstrap.__version__}"'
        in (REPO / "conda-recipe/recipe.yaml").read_text()
    )
    assert f"## {numba_bootstrap.__version__}\n" in (REPO / "CHANGELOG.md").read_text("utf-8")
