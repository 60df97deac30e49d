"""The self-test, on a machine with no GPU, or with a driver that misbehaves."""

import json
import os
import re
import shutil
import subprocess

import pytest

from ..support import cache, installs, standins
from ..support.machine import Python


def selftest(python, *options, **machine):
    result = python.call("-m", "numba_bootstrap.selftest", "--json", *options, **machine)
    document = json.loads(result.stdout)
    assert document["ok"] == (result.returncode == 0) and result.returncode in (0, 1)
    return document, {(s["where"], s["name"]): s for s in document["stages"]}


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_with_no_gpu_it_compiles_and_simulates(python, request):
    document, stages = selftest(request.getfixturevalue(python))
    assert (document["schema"], document["ok"], document["gpu_tested"]) == (1, True, False)
    assert [name for (_, name), stage in stages.items() if stage["status"] != "passed"] == [
        "driver",
        "Numbast",
    ]
    assert {("compiler", "wgmma GEMM"), ("simulator", "tiled GEMM")} <= stages.keys()


def test_require_gpu_fails_and_says_so_plainly(built_in):
    result = built_in.cli("selftest", "--require-gpu")
    assert result.returncode == 1 and result.stdout.endswith("needs a GPU. No GPU was tested.\n")


def test_it_fails_where_nothing_compiles(no_toolkit):
    document, stages = selftest(no_toolkit)
    assert not document["ok"] and "pip install" in stages["compiler", "libNVVM"]["detail"]


@pytest.mark.parametrize(
    "init, reason",
    [
        (-1, "crashed with SIGSEGV"),
        pytest.param(-2, "hung", marks=pytest.mark.full),
        (802, "fabric manager"),
    ],
)
def test_a_bad_driver_fails_one_stage_and_the_rest_go_on(built_in, gpu, init, reason):
    document, stages = selftest(built_in, "--timeout", "30", **gpu(init=init))
    assert not document["ok"] and reason in stages["gpu", "driver"]["detail"]
    assert (
        stages["compiler", "mma.sync GEMM"]["status"]
        == stages["simulator", "atomics"]["status"]
        == "passed"
    )


def test_a_gpu_that_computes_nothing_fails_every_kernel(built_in, gpu):
    _, stages = selftest(built_in, **gpu(gpu="Tesla T4", cc=(7, 5)))
    for name in (
        "libdevice maths",
        "shared memory",
        "atomics",
        "min and max",
        "tiled GEMM",
        "CUDA C++",
    ):
        assert "values are wrong" in stages["gpu", name]["detail"]
    assert "needs compute capability 8.0" in stages["gpu", "mma.sync GEMM"]["detail"]
    assert "needs Hopper" in stages["gpu", "wgmma GEMM"]["detail"]


def test_each_gpu_is_tried_and_the_one_that_fails_is_named(built_in, gpu):
    stages = ["driver", "atomics", "mma.sync GEMM"]
    worker = ["-m", "numba_bootstrap.selftest._worker", "gpu", *stages]
    lines = built_in.call(*worker, **gpu(gpu="Card", cc=(7, 5), second=86)).stdout.splitlines()
    events = [json.loads(line[line.index("{") :]) for line in lines if "{" in line]
    driver, atomics, mma = (event["detail"] for event in events if "status" in event)
    assert driver.startswith("on 2 of 2 GPUs")
    assert "GPU 0 (Card): " in atomics and "GPU 1 (Card): " in atomics
    assert mma.startswith("GPU 1 (Card): ") and "GPU 0" not in mma  # the first is too old for it


KERNEL = """
import json
from numba_bootstrap.selftest._compile import tensor_ptx
from numba_bootstrap.selftest._kernels import tiles, turing, wgmma
print(json.dumps([tensor_ptx({0}), {0}.shared_bytes]))
"""


def assembled(ptx, built_in, folder, *options):
    """What ptxas says of it."""
    (folder / "k.ptx").write_text(re.sub(r"\.version \S+", ".version 8.8", ptx))
    (ptxas,) = built_in.site.glob("nvidia/cuda_nvcc/bin/ptxas")
    command = [ptxas, "-v", *options, folder / "k.ptx", "-o", folder / "k.cubin"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_the_turing_kernel_assembles_without_spills_and_fits(python, request, built_in, tmp_path):
    ptx, shared_bytes = request.getfixturevalue(python).booted(KERNEL.format("turing.KERNEL")).value
    said = assembled(ptx, built_in, tmp_path, "-arch=sm_75")
    assert ".target sm_75" in ptx and "mma.sync.aligned.m16n8k8" in ptx
    assert " 0 bytes spill stores, 0 bytes spill loads" in said and "smem" not in said
    assert 0 < shared_bytes <= 64 * 1024


@pytest.mark.parametrize("tile", ["CHECKED_TILE", "TILES[-1]"])  # the fullest of registers
@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_the_wgmma_kernel_keeps_its_speed_through_the_linker(
    python, tile, request, built_in, tmp_path
):
    program = KERNEL.format(f"wgmma.kernel(tiles.{tile})")
    ptx, _ = request.getfixturevalue(python).booted(program).value
    said = assembled(ptx, built_in, tmp_path, "-arch=sm_90a", "--compile-only")  # as nvJitLink does
    assert "Performance Loss" not in said and " 0 bytes spill stores" in said


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_the_widest_tile_gets_the_producers_registers(python, request, built_in, tmp_path):
    program = KERNEL.format("wgmma.kernel(max(tiles.TILES, key=lambda tile: tile.width))")
    ptx, _ = request.getfixturevalue(python).booted(program).value
    said = assembled(ptx, built_in, tmp_path, "-arch=sm_90a")  # as the driver does
    assert "Performance Loss" not in said and " 0 bytes spill stores" in said


def test_progress_shows_on_a_terminal(built_in):
    command = '[sys.executable, "-m", "numba_bootstrap.selftest", "--gpu", "T4"]'
    shown = built_in.stock(f"import pty, sys; pty.spawn({command})", TERM="xterm").stdout
    assert re.search(r"tiled GEMM +\d+ s", shown) and "Passed" in shown


def test_a_planted_error_fails_its_kernel(built_in, tmp_path):
    shutil.copytree(cache.REPO / "numba_bootstrap", tmp_path / "numba_bootstrap")
    file = tmp_path / "numba_bootstrap/selftest/_kernels/tiled.py"
    file.write_text(file.read_text().replace("b_tile[x, i]", "b_tile[i, x]"))
    _, stages = selftest(built_in, cwd=tmp_path)
    assert [key for key, stage in stages.items() if stage["status"] == "failed"] == [
        ("simulator", "tiled GEMM")
    ]


@pytest.mark.parametrize("size", ["0,1,1", "1,2", "a,b,c", "-4", "1.5"])
def test_a_bad_size_is_wrong_usage(built_in, size):
    result = built_in.cli("selftest", "--bench", f"--size={size}")
    assert result.returncode == 2 and "M,N,K" in result.stderr


def test_a_size_that_does_not_fit_is_refused_before_anything_is_allocated(built_in, gpu):
    result = built_in.call(
        "-m", "numba_bootstrap.selftest._worker", "gpu", "bench=32768,32768,32768", **gpu()
    )
    assert "needs 6.4 GB of GPU memory, and 4.0 GB is free" in result.stdout


PROFILE = """
import json
from numba_bootstrap._core.host import Host
from numba_bootstrap.selftest._profile import profile
print(json.dumps(profile(Host.current(), "8,8,8", 10)))
"""


def profiler(path, version, output):
    body = f'[ "$1" = --version ] && echo "Version {version}.0" && exit\ncat <<"END"\n{output}\nEND'
    return standins.script(path, body).parent


def test_the_newest_ncu_is_used_and_nsys_is_the_fallback(built_in, tmp_path):
    old = profiler(tmp_path / "old/ncu", "2022.4.1", "==ERROR== too old")
    new = profiler(tmp_path / "new/ncu", "2025.3.1", "==ERROR== ERR_NVGPUCTRPERM - no permission")
    path = os.pathsep.join(map(str, [old, new, "/bin"]))
    refused = built_in.stock(PROFILE, PATH=path).value
    assert refused["status"] == "failed" and "too old" not in refused["detail"]
    assert "NVreg_RestrictProfilingToAdminUsers" in refused["detail"]
    profiler(
        new / "nsys", "2025.1.1", "Time (%),Avg (ns),Name\n100.0,2500.0,cudapy::gemm_tiled[abi:v1]"
    )
    expected = {"tool": "nsys", "kernels": [{"name": "tiled", "microseconds": 2.5}]}
    assert built_in.stock(PROFILE, PATH=path).value["profile"] == expected


@pytest.mark.full
def test_numbast_parses_and_links_from_wheels_alone(tmp_path):
    python, extra = installs.NUMBAST.get(), installs.NUMBAST.extra
    installs.clang_headers()
    header = str(cache.REPO / "examples/bfloat.cuh")
    parse = f"from ast_canopy import parse_declarations_from_source as parse\nprint(len(parse({header!r}, [{header!r}], 'sm_80').structs))"
    assert "Unable to find CUDA root" in python.stock(parse).stderr
    assert (
        "cannot import name 'bind_cxx_struct'"
        in python.stock("from numbast import bind_cxx_struct").stderr
    )
    assert python.booted(parse).value == 1
    assert "a linked cubin" in selftest(python)[1]["compiler", "Numbast"]["detail"]

    hide = "from numba_bootstrap._neighbours import clang; clang._PLACES = ('gone', 'gone')\n"
    assert "Fix:    install libclang-common" in python.booted(hide + parse).stderr
    without_crt = installs.NUMBA_CUDA._replace(extra=extra[:1] + extra[2:]).get()
    assert "nvidia-cuda-crt==13.0.*" in without_crt.booted(parse).stderr
    assert "nvidia-cuda-crt==13.0.*" in selftest(without_crt)[1]["compiler", "Numbast"]["detail"]

    old = cache.conda("clangxx=14") / "bin"
    result = Python(python.prefix, PATH=f"{old}:/usr/bin:/bin").booted(parse)
    assert result.value == 1
