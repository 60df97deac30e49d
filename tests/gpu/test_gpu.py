"""What only a real GPU can show."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from numba_bootstrap.selftest._kernels.tiles import TILES

from ..census import setups, survey
from ..support import cache, logs
from ..support.machine import IMPORT
from ..support.programs import LEND_ROW_STACK
from . import corpus, targets

pytestmark = pytest.mark.skipif(bool(targets.why_not()), reason=targets.why_not())

BOTH = pytest.mark.parametrize("target", targets.TARGETS[:2])
SINE = """
import json, math, numpy as np
from numba import cuda

@cuda.jit
def kernel(x):
    x[0] = math.sin(x[0])

x = cuda.to_device(np.ones(1))
kernel[1, 1](x)
print(json.dumps(x.copy_to_host()[0]))
"""
SINE_OF_1 = pytest.approx(0.8414709848078965)


def selftest(target, *options, **variables):
    result = targets.run(
        target, "-m", "numba_bootstrap.selftest", "--json", "--require-gpu", *options, **variables
    )
    document = json.loads(result.stdout)
    assert result.returncode == 0, [
        stage for stage in document["stages"] if stage["status"] == "failed"
    ]
    return document


def passed(document):
    return {stage["name"] for stage in document["stages"] if stage["status"] == "passed"}


@pytest.mark.parametrize("target", targets.TARGETS)
@pytest.mark.parametrize("hidden", [False, True], ids=["as installed", "toolkit hidden"])
def test_the_selftest_passes(target, hidden):
    document = selftest(target, hide_toolkit=hidden)
    assert {"min and max", "Turing GEMM", "mma.sync GEMM", "CUDA C++", "torch"} <= passed(document)
    hopper = document["report"]["gpus"][0]["architecture"] == "9.0"
    assert ("wgmma GEMM" in passed(document)) == hopper


@pytest.mark.parametrize("target", targets.TARGETS)
def test_min_and_max_give_what_numba_0_61_gave(target):
    program = """
import json, numpy as np
from numba import cuda

@cuda.jit
def kernel(x, n, out):
    out[0], out[1], out[2] = max(x[0], x[1]), min(x[0], x[1]), max(x[1], x[0])
    out[3], out[4], out[5] = max(x[1], x[0], x[2]), min(n[0], n[1], 9), max((n[0], x[2]))

out = np.zeros(6)
kernel[1, 1](np.array([np.nan, 1.5, 2.5]), np.array([-3, 4]), out)
print(json.dumps(out.tolist()))
"""
    assert targets.run(target, "-c", IMPORT + program).value == [1.5, 1.5, 1.5, 2.5, -3, 2.5]


@BOTH
@pytest.mark.parametrize(
    "way", ["system toolkit", "driver's libNVVM", "relabelled PTX", "nvJitLink"]
)
def test_a_libnvvm_newer_than_the_driver_stops_no_kernel(target, way, tmp_path):
    """Each way is reached by taking the better ones away."""
    new = targets.package("nvvm 13.5")
    home = tmp_path / "cuda"
    (home / "nvvm").mkdir(parents=True)
    (home / "nvvm/lib64").symlink_to(new / "nvidia/cu13/lib")
    (home / "nvvm/libdevice").symlink_to(new / "nvidia/cu13/nvvm/libdevice")
    (home / "lib64").symlink_to("/usr/local/cuda/lib64")
    path = [new]
    if way == "nvJitLink":
        if target == "numba-cuda":
            pytest.skip("numba-cuda links with the nvJitLink that the process has")
        path.append(targets.package("nvjitlink 13.5"))
    options = {"path": path, "CUDA_HOME": home}
    if way == "system toolkit":
        preload = f"import ctypes; ctypes.CDLL('{new}/nvidia/cu13/lib/libnvvm.so.4')\n"
        stock = targets.run(target, "-c", LEND_ROW_STACK + preload + SINE, **options)
        assert "UNSUPPORTED_PTX_VERSION" in stock.stderr or "nvJitLinkError" in stock.stderr, (
            stock.output
        )
    else:
        options["hide_toolkit"] = True
    if way == "relabelled PTX":
        options["NUMBA_BOOTSTRAP_TOOLKIT"] = home if target != "numba-cuda" else None
        if target == "numba-cuda":  # it also needs an NVRTC, so hide the driver's libNVVM instead
            options["wrapper"] = [
                "sh",
                "-c",
                'for f in $(ldconfig -p | grep -o "/.*libnvidia-nvvm.so.4"); do mount --bind /dev/null $(realpath $f); done; exec "$@"',
                "sh",
            ]
    status = "\nprint(json.dumps([x.copy_to_host()[0], numba_bootstrap.status().to_dict()]))"
    value, report = targets.run(target, "-c", IMPORT + SINE + status, **options).value
    assert value == SINE_OF_1
    origin = {"system toolkit": "system", "driver's libNVVM": "driver"}.get(way)
    assert report["libraries"]["nvvm"]["origin"] == origin or origin is None
    assert ("ptx-version" in report["repairs"]) == (way == "relabelled PTX")
    assert ("assembler" in report["repairs"]) == (way == "nvJitLink")


RIGHT_TOGETHER = {"wrong": [], "overlapped": True, "repaired": True}
WITHOUT_OURS = {"NUMBA_BOOTSTRAP_DISABLE": "grid-barrier"}


def barriers(target, *words, **variables):
    if target == "mlir":
        target, variables = (
            "numba-cuda",
            {"CENSUS_MLIR": 1, "path": [targets.package("mlir")], **variables},
        )
    return targets.run(target, "tests/gpu/programs/barriers.py", *words, **variables)


@pytest.mark.parametrize("words", ["", "linked", "cached"])
@pytest.mark.parametrize("target", [*targets.TARGETS, "mlir"])
def test_kernels_with_grid_wide_barriers_are_right_in_several_streams(target, words, tmp_path):
    """NVIDIA's barrier holds those that run in turn, and that run fills the cache."""
    in_turn = barriers(target, words, NUMBA_CACHE_DIR=tmp_path, **WITHOUT_OURS).value
    assert in_turn == {"wrong": [], "overlapped": False, "repaired": False}
    assert barriers(target, words, "together", NUMBA_CACHE_DIR=tmp_path).value == RIGHT_TOGETHER
    again = barriers(target, words, "together", NUMBA_CACHE_DIR=tmp_path).value
    assert again == {**RIGHT_TOGETHER, "repaired": words != "cached" or target == "mlir"}


@pytest.mark.parametrize("target", [*targets.TARGETS[:2], "mlir"])
def test_with_nvidias_barrier_they_hang_or_are_wrong(target):
    result = barriers(target, "together", **WITHOUT_OURS)
    assert "Timeout" in result.stderr or result.value["wrong"]


@pytest.mark.parametrize("setup", targets.WITHOUT_CUDADEVRT, ids=str)
def test_our_grid_wide_barrier_holds_kernels_that_run_together(setup):
    program, machine = cache.REPO / "tests/gpu/programs/barriers.py", survey.Machine(real=True)
    with cache.scratch() as folder:
        python = setups.build(folder / "env", setup, setup.pins)
        said = machine.run(python, program, "together").value
        python.variables["NUMBA_BOOTSTRAP_DISABLE"] = "grid-barrier"
        without = machine.run(python, program)
    assert said == RIGHT_TOGETHER
    causes = [case.fault.code for case in logs.faults_of_the_set_up(without.stderr)]
    assert without.returncode == 1 and "grid-barrier" in causes, without.output


@pytest.mark.parametrize("setup", targets.WITH_OLD_CUDA_CORE, ids=str)
def test_every_use_passes_on_the_drivers_linker(setup):
    pins, machine = [pin for pin in setup.pins if "nvjitlink" not in pin], survey.Machine(real=True)
    with cache.scratch() as folder:
        python = setups.build(folder / "env", setup, pins)
        assert machine.failures(python, IMPORT)[0] == {}
        python.variables["NUMBA_BOOTSTRAP_DISABLE"] = "link-memory"
        runs = (machine.failures(python, IMPORT, until="first")[0] for _ in range(10))
        assert any("crashed" in str(failed) for failed in runs)  # it comes at random


@BOTH
def test_a_child_forked_after_the_plan_can_use_the_gpu(target):
    fork = """
import os, sys
from numba import cuda
assert numba_bootstrap.status().to_dict()["gpus"]
if os.fork():
    sys.exit(os.wait()[1] != 0)
"""
    assert targets.run(target, "-c", IMPORT + fork + SINE).value == SINE_OF_1


@BOTH
def test_a_launch_runs_none_of_our_code(target):
    trace = """
import sys
files = set()
sys.setprofile(lambda frame, event, arg: files.add(frame.f_code.co_filename))
kernel[1, 1](x)
sys.setprofile(None)
print(json.dumps(sorted(files)))
"""
    files = targets.run(target, "-c", IMPORT + SINE + trace).value
    assert any("dispatcher" in file for file in files)
    assert not [file for file in files if "numba_bootstrap" in file]


@pytest.mark.parametrize(
    "gemm, right, wrong",
    [
        ("turing", "b_place ^ SQUARE_BYTES", "b_place ^ 2 * SQUARE_BYTES"),
        ("mma", "b_place ^ 2 * SQUARE_BYTES", "b_place ^ SQUARE_BYTES"),
        ("wgmma", "piece * PIECE)", "piece * PIECE // 2)"),
    ],
)
def test_a_planted_error_fails_a_tensor_core_kernel(gemm, right, wrong, tmp_path):
    shutil.copytree(cache.REPO / "numba_bootstrap", tmp_path / "numba_bootstrap")
    file = tmp_path / f"numba_bootstrap/selftest/_kernels/{gemm}.py"
    assert right in file.read_text()
    file.write_text(file.read_text().replace(right, wrong))
    result = targets.run(
        "numba-cuda", "-m", "numba_bootstrap.selftest", "--json", wrapper=["env", "-C", tmp_path]
    )
    stages = {
        stage["name"].split()[0].partition(".")[0].lower(): stage
        for stage in json.loads(result.stdout)["stages"]
    }
    if stages[gemm]["status"] == "skipped":
        pytest.skip(stages[gemm]["detail"])
    assert result.returncode == 1
    assert "values are wrong" in stages[gemm]["detail"]


@BOTH
@pytest.mark.parametrize("check", ["memcheck", "racecheck"])
def test_the_kernels_are_clean_under_compute_sanitizer(target, check):
    sanitizer = [cache.tool("compute-sanitizer"), "--tool", check, "--error-exitcode", "9"]
    gemms = ["naive GEMM", "tiled GEMM", "Turing GEMM", "mma.sync GEMM", "wgmma GEMM"]
    result = targets.run(
        target, "-m", "numba_bootstrap.selftest._worker", "gpu", *gemms, wrapper=sanitizer
    )
    assert result.returncode == 0, result.output[-3000:]
    assert result.stdout.count('"passed"') >= 4 and '"failed"' not in result.stdout


@pytest.mark.parametrize("first", range(14))
def test_every_wgmma_variant_is_right_and_clean(first, tmp_path):
    indices = range(len(TILES))[first::14]
    for check, ways in {"": 32, "memcheck": 32, "racecheck": 2}.items():
        program = ["tests/gpu/programs/wgmma_variants.py", tmp_path, check, *indices]
        sanitizer = [cache.tool("compute-sanitizer"), "--tool", check, "--error-exitcode", "9"]
        wrapper = sanitizer if check else ()
        checked = targets.run("numba-cuda", *program, wrapper=wrapper, OPENBLAS_NUM_THREADS=1)
        if "needs Hopper" in checked.stderr:
            pytest.skip(checked.stderr)
        assert checked.returncode == 0, checked.output[-3000:]
        assert checked.stdout.count("largest error") == ways * len(indices)


def test_bench_measures_each_kernel_beside_cublas():
    results = selftest("built-in", "--bench", "--size", "1024,512,200")["bench"]["results"]
    results = {result["name"]: result for result in results}
    share = results["tiled GEMM"]["tflops"] / results["cuBLAS"]["tflops"]
    assert results["tiled GEMM"]["of_cublas"] == pytest.approx(share) != 1
    assert (
        results["tiled GEMM"]["slowest"]
        <= results["tiled GEMM"]["tflops"]
        <= results["tiled GEMM"]["fastest"]
    )
    assert "multiples of 128, 128 and 64" in results["mma.sync GEMM"]["skipped"]


@pytest.mark.parametrize("jit_is_off", [0, 1])
def test_wide_tiles_are_tried_only_if_the_driver_can_assemble_them(jit_is_off):
    program = """
from numba_bootstrap.selftest import _environment, _gemm, _hopper
print(_gemm.obstacle("wgmma GEMM", _environment.capability()), flush=True)
print(int(any(way.tile.is_wide for way in _hopper.shortlist((2680, 1920, 6016)))))
"""
    machine = {"CUDA_DISABLE_PTX_JIT": jit_is_off, "CUDA_CACHE_DISABLE": 1}
    result = targets.run("numba-cuda", "-c", IMPORT + program, **machine)
    if "needs Hopper" in result.stdout:
        pytest.skip(result.stdout)
    assert result.value == 1 - jit_is_off


def test_sustained_load_is_for_the_tensor_cores():
    bench = selftest("numba-cuda", "--sustained", "0.2", "--size", "1024")["bench"]
    timed = {result["name"] for result in bench["results"] if "tflops" in result}
    assert bench["sustained"] == 0.2 and {"Turing GEMM", "cuBLAS"} <= timed
    assert "naive GEMM" not in timed


def test_sustained_load_finds_a_result_that_changes():
    program = """
from numba_bootstrap.selftest import _bench, _gemm
prepare, race, inputs = _gemm.prepare, _bench.race, []
_gemm.prepare = lambda name, a, *rest: inputs.append(a) or prepare(name, a, *rest)
_bench.race = lambda *args: inputs[0].__setitem__((3, 5), 9) or race(*args)
_bench.measure("bench", "gpu", "512,512,512", "0.05", ["Turing GEMM"])
"""
    assert "computes wrongly under load" in targets.run("numba-cuda", "-c", program).stderr


def test_bench_refuses_a_size_that_does_not_fit():
    result = targets.run(
        "built-in", "-m", "numba_bootstrap.selftest", "--bench", "--size", "900000"
    )
    assert result.returncode == 1
    assert "Choose a smaller --size" in result.stdout


def test_profile_reads_counters():
    cache.tool("ncu")
    kernels = selftest("numba-cuda", "--profile", "--size", "2048")["profile"]["kernels"]
    use = {kernel["name"]: kernel["tensor_cores_percent"] for kernel in kernels}
    assert use["naive"] == 0 < use["mma"] <= 100


def test_doctor_finds_no_fault():
    result = targets.run("numba-cuda", "-m", "numba_bootstrap", "doctor")
    assert result.returncode == 0, result.output


def test_numbast_binds_a_type_for_a_torch_tensor():
    machine = {
        "path": [targets.package("numbast")],
        "ASTCANOPY_CLANG_RESOURCE_DIR": targets.clang_headers(),
    }
    stages = {stage["name"]: stage for stage in selftest("numba-cuda", **machine)["stages"]}
    assert stages["Numbast"]["detail"] == "fixed16 on a torch tensor: exact"
    example = targets.run("numba-cuda", "examples/numbast_binding.py", **machine)
    assert example.value == [1.0, 4.0, 5.0, 8.0]


@BOTH
def test_the_torch_example(target):
    assert targets.run(target, "examples/torch_tensor.py").value == [0.0, 0.0, 0.0, 2.0, 4.0]


@BOTH
def test_the_example_library(target):
    result = targets.run(target, "-m", "pytest", "--require-gpu", "examples/library")
    assert result.returncode == 0 and "4 passed" in result.stdout, result.output


@BOTH
def test_the_transducer_learns_with_two_workers(target):
    # torchrun starts its workers without -S, so it is told to run this target's command line.
    python = [targets.sys.executable, *["-S"] * (target != "numba-cuda")]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    launch += [f"--master-port={29500 + targets.TARGETS.index(target)}", "--no-python", *python]
    result = targets.run(
        target,
        *launch,
        "examples/transducer.py",
        path=[targets.package("nemo 2.5.3")],
        GLOO_SOCKET_IFNAME="lo",
    )
    assert result.value["workers"] == 2
    assert result.value["last"] < result.value["first"] / 2


@BOTH
def test_nemos_own_loss_trains_at_each_precision_whoever_sets_the_binding(target):
    name = "NUMBA_CUDA_USE_NVIDIA_BINDING"
    ours = f"{IMPORT}numba_bootstrap._runtime.session.current().variables.set({name!r}, '1')"
    cases = {"unset": (IMPORT, None), "0": (IMPORT, 0), "1": (IMPORT, 1), "ours": (ours, None)}
    cases["disabled"] = (
        f"import os; os.environ['NUMBA_BOOTSTRAP_DISABLE'] = 'nemo-bf16'\n{IMPORT}",
        1,
    )
    with ThreadPoolExecutor(len(cases)) as pool:
        runs = pool.map(
            lambda case: corpus.run("nemo_precisions", target, case[0], **{name: case[1]}),
            cases.values(),
        )
        results = dict(zip(cases, runs))
    error = {
        "numba-cuda": "unsupported type: __nv_bfloat16",
        "built-in": "NumbaNotImplementedError",
    }
    assert error[target] in results.pop("disabled").stderr
    for result in results.values():
        assert len(result.value) == 3 and all(
            last < first / 2 for first, last in result.value.values()
        )
    assert results["ours"].value == results["unset"].value != results["1"].value


@pytest.mark.parametrize(
    "machine", [{"CUDA_HOME": "/usr/local/cuda-10.2"}, {"hide_toolkit": True}], ids=str
)
def test_numba_cuda_mlir_launches(machine):
    program, path = SINE.replace("from numba ", "from numba_cuda_mlir "), [targets.package("mlir")]
    assert targets.run("numba-cuda", "-c", program, path=path, **machine).returncode == 1
    assert (
        targets.run("numba-cuda", "-c", IMPORT + program, path=path, **machine).value == SINE_OF_1
    )


def test_the_selftest_passes_on_numba_cuda_mlir():
    assert {
        "mlir min and max",
        "mlir tiled GEMM",
        "mlir Turing GEMM",
        "mlir mma.sync GEMM",
    } <= passed(selftest("numba-cuda", path=[targets.package("mlir")]))


def test_a_pinned_numba_cuda_passes_the_selftest():
    path = [targets.package("numba-cuda 0.28")]
    assert "NPDatetime" in targets.run("numba-cuda", "-c", SINE, path=path).stderr
    document = selftest("numba-cuda", path=path)
    assert document["report"]["target"]["version"] == "0.28.2" and "mma.sync GEMM" in passed(
        document
    )


@pytest.mark.parametrize(
    "value",
    ["0", "0,0", "0, 0", "0,0,1", "0,1,0", "0,-1", "1,0", "", " 0", "0,", "00", "0,00", "0x"],
)
def test_status_reads_visible_devices_as_the_driver_does(value):
    program = """
import ctypes, json, numba_bootstrap
print(json.dumps([numba_bootstrap.status().usable, ctypes.CDLL("libcuda.so.1").cuInit(0) == 0]))
"""
    foreseen, real = targets.run("built-in", "-c", program, CUDA_VISIBLE_DEVICES=value).value
    assert foreseen == real
