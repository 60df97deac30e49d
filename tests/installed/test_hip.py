"""numba.hip: PyPI's release on real ROCms, with a stand-in for the HIP runtime alone."""

import json
import os
import re

import pytest

from numba_bootstrap._rocm.link import comgr

from ..rocm import KERNEL
from ..support import amd, cache, installs, logs
from ..support.machine import IMPORT
from ..support.programs import STATUS
from .test_doctor import doctor
from .test_fix import tools

SYSDEPS = "librocm_sysdeps_z.so.1: cannot open shared object file"


@pytest.fixture(scope="module")
def hip():
    return amd.HIP.get()


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """Its tests share numba-hip's stored device functions, which take seconds to compile."""
    return amd.CONDA.machine(tmp_path_factory.mktemp("machine"))


def assert_needs(code, error, python, program=KERNEL, **machine):
    """Without this one repair, the user's error comes, and `explain` names the repair."""
    without = python.booted(program, NUMBA_BOOTSTRAP_DISABLE=code, **machine)
    assert error in without.stderr, without.output
    assert code in [case.fault.code for case in logs.faults_of_the_set_up(without.stderr)]


def test_a_kernel_runs_with_the_import_and_one_warning(hip, machine):
    assert SYSDEPS in hip.stock(KERNEL, **machine).stderr
    result = hip.booted(KERNEL + STATUS, **machine)
    assert {"hip-llvm", "hip-llvm-targets", "hip-libclang", "comgr-enums"} < {
        *result.value["repairs"]
    }
    assert result.warnings == 1 and "which AMD does not support" in result.stderr


def test_the_selftest_launches_its_kernels(hip, machine):
    result = hip.cli("selftest", "--require-gpu", **machine)
    assert result.returncode == 0 and result.stdout.count("largest error") == 3, result.output


@pytest.mark.parametrize(
    "code, error",
    [
        ("hip-llvm", SYSDEPS),
        ("hip-llvm-targets", "LLVMInitializeAllTargetInfos"),
        ("hip-libclang", "undefined symbol: clang_"),
        ("comgr-enums", "AssertionError: BC"),
    ],
)
def test_each_repair_is_needed(hip, machine, code, error):
    assert_needs(code, error, hip, **machine)


@pytest.mark.parametrize("line", ["numba_bootstrap.install(strict=True)", "import numba.hip"])
def test_strict_mode_refuses_the_workaround(hip, machine, line):
    program = f"numba_bootstrap._runtime.session.current().strict = 'hip' in {line!r}\n{line}"
    assert "BootstrapError: numba-hip's bindings" in hip.booted(program, **machine).stderr


def test_an_llvm_that_loads_but_is_too_new_is_replaced_and_doctor_sees_it(hip, tmp_path):
    options = amd.CONDA.machine(tmp_path, gpu="")
    options["LD_LIBRARY_PATH"] = amd.private_zlib(hip, tmp_path / "sysdeps")
    off = {"NUMBA_BOOTSTRAP_DISABLE": "hip-llvm"}
    doctor(hip, 1, "Not usable: numba-hip has no LLVM that suits ROCm 6.3", **options, **off)
    assert "Unknown attribute kind" in hip.cli("doctor", "--verbose", **options, **off).stdout
    assert hip.cli("selftest", **options, **off).returncode == 1
    assert hip.cli("selftest", **options).stdout.count("a code object for gfx906") == 3


def test_libraries_and_headers_are_found_under_debians_names(hip, tmp_path):
    root = tmp_path / "rocm"
    cache.link_tree(amd.CONDA.with_stand_in() / "lib", root / "lib")
    (root / "lib/libclang.so").resolve().rename(root / "lib/libclang-19.so.1")
    for name in ("amd_comgr", "amdhip64", "hiprtc", "hiprtc-builtins", "clang"):
        (root / f"lib/lib{name}.so").unlink()
    (root / "llvm-19/lib").mkdir(parents=True)
    (root / "lib/clang").rename(root / "llvm-19/lib/clang")
    options = {**amd.card(tmp_path), "ROCM_PATH": root}
    assert_needs("hip-libraries", "libamd_comgr.so: cannot open", hip, **options)
    assert "hip-libraries" in hip.booted(KERNEL + STATUS, **options).value["repairs"]


def test_the_older_numbers_are_those_of_comgrs_own_header():
    header = (amd.CONDA.real() / "include/amd_comgr/amd_comgr.h").read_text()
    for prefix, table in (("ACTION", comgr.ACTIONS_OF_2), ("LANGUAGE", comgr.LANGUAGES_OF_2)):
        found = dict(re.findall(rf"AMD_COMGR_{prefix}_(\w+) = (0x\w+)", header))
        assert table == {name: int(found[name], 16) for name in table}


def test_condas_hip_loads_after_numpy_has_loaded_the_cpp_library(tmp_path):
    """The system's Python has no C++ library of its own, and Debian 12's is older than conda's."""
    site = cache.wheels(*amd.PACKAGES, python="3.11")
    python = installs.Python("/usr", ROCM_PATH=amd.CONDA.real(), TMPDIR=tmp_path)
    python.executable = "/usr/bin/python3"
    program = "import numpy, numba.hip, ctypes, os\nctypes.CDLL(os.environ['ROCM_PATH'] + '/lib/libamdhip64.so')"
    late = python.call("-c", f"import numba\n{IMPORT}{program}", path=[site])
    assert re.search("version `(GLIBCXX|CXXABI)_.*not found", late.stderr), late.output
    assert python.booted(program, path=[site]).returncode == 0


def test_min_and_max_work_on_the_newest_numba(machine):
    python = amd.hip_on(installs.NEWEST_NUMBA)
    assert_needs("min-max", "Signature mismatch", python, **machine)
    assert "min-max" in python.booted(KERNEL + STATUS, **machine).value["repairs"]


def test_a_cached_kernel_is_read_back(hip, machine, tmp_path):
    program = tmp_path / "program.py"
    hits = "print(sum(kernel.stats.cache_hits.values()))"
    program.write_text(IMPORT + KERNEL.replace("@hip.jit", "@hip.jit(cache=True)") + hits)
    assert [hip.call(program, **machine).value for _ in range(2)] == [0, 1]
    assert_needs(
        "hip-cache", "Missing entry_name", hip, "import program", path=[tmp_path], **machine
    )


def test_functions_with_two_results_give_both(hip, machine):
    program = """
import math, numpy as np
from numba import hip
@hip.jit
def kernel(x):
    x[1], x[2] = math.FUNCTION(x[0])
for kind in "df":
    x = np.array([-10.25, 0, 0], kind)
    kernel[1, 1](x)
    assert tuple(x[1:]) == math.FUNCTION(-10.25), x
"""
    modf, frexp = (program.replace("FUNCTION", name) for name in ("modf", "frexp"))
    assert hip.booted(modf, NUMBA_BOOTSTRAP_DISABLE="hip-results", **machine).returncode
    assert_needs("hip-results", "no attribute 'ty'", hip, frexp, **machine)
    assert "hip-results" in hip.booted(modf + frexp + STATUS, **machine).value["repairs"]


def test_a_change_of_rocm_gives_no_stale_device_functions(hip, tmp_path):
    """The second ROCm is the first with a header of its own, in which `sinf` is the cosine."""
    first, root = amd.CONDA.machine(tmp_path), tmp_path / "other"
    cache.link_tree(first["ROCM_PATH"] / "lib", root / "lib")
    builtins = (root / "lib/libhiprtc-builtins.so").resolve()
    changed = builtins.read_bytes().replace(b"return __ocml_sin_f32(", b"return __ocml_cos_f32(")
    builtins.unlink()  # it is a hard link to the cache's file
    builtins.write_bytes(changed)
    second, with_cosine = {**first, "ROCM_PATH": root}, KERNEL.replace("np.sin", "np.cos")
    for setting, status in (("hip-stale-library", 1), ("", 0)):
        assert hip.booted(KERNEL, NUMBA_BOOTSTRAP_DISABLE=setting, **first).returncode == 0
        result = hip.booted(with_cosine, NUMBA_BOOTSTRAP_DISABLE=setting, **second)
        assert (result.returncode, "Mismatched elements" in result.stderr) == (status, status)


def test_compile_for_serves_each_gpu_and_leaves_no_trace(hip, machine):
    program = """
import json, numpy as np
from numba import float32, hip
from numba_bootstrap import compile_for
twice = hip.jit(device=True)(lambda value: 2 * value)
def function(x):
    shared = hip.shared.array(8, float32)
    shared[hip.threadIdx.x] = twice(x[0])
    x[1] = shared[int(x[1])]
kernel, x = hip.jit(function), np.array([3, 0], "f")
built = [compile_for(kernel, (x,), " Instinct MI300X"), compile_for(function, "void(float32[:])", "gfx1100")]
kernel[1, 1](x)
def error(*call):
    try: compile_for(*call)
    except Exception as error: return f"{type(error).__name__}: {error}"
errors = [error(kernel, (x,), gpu) for gpu in ("H100", "MI900", "gfx19ff")]
print(json.dumps([[[c.architecture, c.shared_bytes, c.registers > 0, c.code[18]] for c in built], float(x[1]), errors]))
"""
    built, value, errors = hip.booted(program, **machine).value
    assert (built, value) == ([["gfx942", 32, True, 224], ["gfx1100", 32, True, 224]], 6)
    for error, words in zip(
        errors, ("is for AMD's GPUs", "no single GPU", "cannot compile for gfx19ff")
    ):
        assert words in error


LACKING = {
    "hip.atomic.add(x, 0, 1.0)": "",
    "x[0] = hip.shfl_sync(-1, x[0], 0)": "",
    "hip.cg.this_grid().sync()": "",
    "x[0] = hip.shared.array(0, numba.float32)[0]": "",
    "x[0] = (complex(x[0], 1) ** complex(1, x[0])).real": "",
    "print(x[0])": "",
    "x[0] = 1": "lineinfo=True",
    "x[0] = 2": "debug=True, opt=False",
    "x[0] = 3": "max_registers=32",
}
LACKING_ON_THE_HOST = (
    "hip.detect()",
    "hip.reduce(max)",
    "from numba.hip import random",
    "hip.jit(lambda x: None)[1, 1](x.astype('e'))",
    "numba.vectorize(['f8(f8)'], target='hip')(abs)",
)


def test_explain_names_what_numba_hip_lacks(hip, machine):
    programs = [f"@hip.jit({o})\ndef k(x): {line}\nk[1, 1](x)" for line, o in LACKING.items()]
    program = f"""
import json, traceback, numba, numpy
from numba import hip
x, logs = numpy.ones(2), []
for program in {[*programs, *LACKING_ON_THE_HOST]!r}:
    try: exec(program)
    except Exception: logs.append([program, traceback.format_exc()])
print(json.dumps(logs))
"""
    said = {
        program: [case.fault.code for case in logs.find_cases([log])]
        for program, log in hip.booted(program, **machine).value
    }
    assert said == {program: ["hip-lacks"] for program in (*programs, *LACKING_ON_THE_HOST)}


def test_fix_installs_numba_hip_and_an_llvm_for_amds_own_layout(tmp_path):
    python, options = installs.NO_TOOLKIT.fresh(tmp_path / "env"), amd.as_amd_installs(tmp_path)
    doctor(python, 1, "downgrades Numba", "numba-hip", "rocm-llvm-python==6.4.*", **options)
    result = python.cli("fix", "--yes", "--timeout", 120, **tools(), **options)
    assert result.returncode == 0 and "This downgrades numba" in result.stdout, result.output
    assert (
        "librocmllvm.so" in python.booted(KERNEL + STATUS, **options).value["repairs"]["hip-llvm"]
    )
    cache.call(cache.tool("uv"), "pip", "uninstall", "--python", python.prefix, "rocm-llvm-python")
    assert re.search("Fix: .* 'rocm-llvm-python==6.4", python.booted(KERNEL, **options).stderr)


def test_condas_rocm_6_0_has_its_header_read(hip, tmp_path):
    options = amd.Rocm("6.0.2", 17).machine(tmp_path)
    assert_needs("hip-header", "get_lane_id", hip, **options)
    assert "hip-header" in hip.booted(KERNEL + STATUS, **options).value["repairs"]


def test_condas_rocm_6_1_raises_in_place_of_ending_the_process(hip, tmp_path):
    options = amd.Rocm("6.1.0", 17).machine(tmp_path)
    without = hip.booted(KERNEL, NUMBA_BOOTSTRAP_DISABLE="explanations", **options)
    assert "Unknown command line" in without.stderr and "Traceback" not in without.stderr
    assert "RuntimeError: conda-forge's comgr 6.1" in hip.booted(KERNEL, **options).stderr
    doctor(hip, 1, "hip-runtime-amd 6.3 or later", **options)


@pytest.mark.full
def test_fix_moves_a_conda_environment_on_from_rocm_6_1(tmp_path):
    cache.conda_create(tmp_path, "python=3.12", "hip-runtime-amd=6.1.0", "libclang13", "clang")
    cache.pip_install("--python", tmp_path, "packaging", "platformdirs", *amd.HIP.extra)
    result = installs.Python(tmp_path).cli("fix", "--yes", "--timeout", 120, **tools())
    assert result.returncode == 0 and "hip-runtime-amd" in result.stdout, result.output


@pytest.mark.full
def test_a_search_does_not_end_in_pypis_empty_placeholder(tmp_path):
    python, options = amd.HIP.fresh(tmp_path / "env"), amd.CONDA.machine(tmp_path)
    result = python.cli(
        "fix", "--yes", "--check", "python -c 'import numba.hip.fp16'", **tools(), **options
    )
    assert result.returncode == 1 and (python.site / "numba/hip/api.py").exists(), result.output


@pytest.mark.full
def test_fix_replaces_too_old_an_llvm(tmp_path):
    install = amd.HIP._replace(extra=(*amd.HIP.extra, "rocm-llvm-python==6.3.*"))
    python, options = install.fresh(tmp_path / "env"), amd.as_amd_installs(tmp_path)
    result = python.cli("fix", "--yes", "--timeout", 120, **tools(), **options)
    assert result.returncode == 0 and "rocm-llvm-python==6.4" in result.stdout, result.output


@pytest.mark.full
def test_a_set_up_that_works_stock_is_left_alone(tmp_path):
    """No registry has the ROCm of the bindings. Debian's serves, given AMD's names and LLVM 22."""
    python, options = amd.HIP.fresh(tmp_path / "env"), amd.SID.machine(tmp_path)
    own = python.site / "rocm/bindings/llvm/libLLVM.so"
    own.unlink()
    os.link(cache.wheels("rocm-llvm-python==7.2.*") / "rocm/llvm/librocmllvm.so", own)
    root, debians = tmp_path / "opt/rocm", "/usr/lib/x86_64-linux-gnu/"
    links = {f"lib/lib{name}.so": f"lib{name}.so.6" for name in ("amdhip64", "hiprtc-builtins")}
    links.update(
        {"lib/libamd_comgr.so": "libamd_comgr.so.3", "llvm/lib/libclang.so": "libclang-21.so.1"}
    )
    for link, name in {**links, "llvm/lib/clang": "../llvm-21/lib/clang"}.items():
        (root / link).parent.mkdir(parents=True, exist_ok=True)
        (root / link).symlink_to(debians + name)
    loaded = """
import json, re
print(json.dumps(sorted(set(re.findall("/.*/lib[^/]*[.]so.*", open("/proc/self/maps").read())))))
"""
    stock, ours = (
        python.stock(KERNEL + loaded, **options),
        python.booted(KERNEL + loaded, **options),
    )
    assert (ours.value, ours.warnings) == (stock.value, 0)


@pytest.mark.full
@pytest.mark.parametrize("real", [real for real in amd.ROCMS if real.suite], ids=str)
def test_each_debian_runs_a_kernel_or_says_why_not(hip, real, tmp_path):
    report = json.loads(
        hip.cli("doctor", "--json", "--timeout", 120, **real.machine(tmp_path)).stdout
    )
    assert report["usable"] == (real.version >= "6"), report
    assert report["usable"] or f"cannot use ROCm {real.version}" in str(report["findings"])


@pytest.mark.full
@pytest.mark.parametrize("numba", ["0.60.0", "0.64.0", "0.65.1", "0.66.0", "0.67.0"])
def test_each_numba_runs_a_kernel(numba, machine):
    result = amd.hip_on(numba).booted(KERNEL, **machine)
    assert result.returncode == 0, result.output
