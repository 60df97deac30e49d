import pytest

from numba_bootstrap._cuda import planner
from numba_bootstrap._cuda.discovery.facts import BARRIER
from numba_bootstrap._cuda.discovery.gpus import Driver, Gpu
from numba_bootstrap._cuda.discovery.kinds import PIN
from numba_bootstrap._cuda.plan.choice import choose
from numba_bootstrap._cuda.plan.verdict import judge, outgrown

from ...trees import decide, host, installed, plain_target, toolkit, write


@pytest.mark.parametrize("gpu", [(3, 7), (7, 5)])
@pytest.mark.parametrize("in_conda", [False, True])
def test_driver_470_is_offered_a_toolkit_that_fits_it(gpu, in_conda, tmp_path):
    write(tmp_path / "env" / ("conda-meta/python-3-0.json" if in_conda else "pyvenv.cfg"))
    fault = planner.first_fault(
        decide(host(tmp_path), plain_target(), Driver("", (11, 4), "470", (Gpu("", gpu),)))
    )
    assert "cudatoolkit>=11,<11.5" in fault.fix and bool(fault.install) == in_conda
    assert ("CUDA_HOME" in fault.fix) != in_conda


@pytest.mark.parametrize("gpu, fix", [((3, 7), "older CUDA"), ((7, 5), "update the driver")])
def test_only_a_gpu_that_has_newer_drivers_is_told_to_update(gpu, fix, tmp_path):
    old, target = Driver("", (11, 4), "", (Gpu("", gpu),)), plain_target(needs_nvrtc=True)
    assert fix in planner.first_fault(decide(host(tmp_path), target, old)).fix


@pytest.mark.parametrize("driver, expected", [((13, 0), "runtime==13.0.*"), ((13, 5), None)])
def test_a_cudadevrt_newer_than_the_linker_gets_an_install(driver, expected, tmp_path):
    toolkit(tmp_path / "usr/local/cuda-13.0", "13.0")[2].unlink()
    for file in ("lib/libcudart.so.13", "lib/libcudadevrt.a"):
        write(tmp_path / "site/nvidia/cu13" / file, "13.5")
    (tmp_path / "site/nvidia/cu13/lib/libcudadevrt.a").write_bytes(b"!<arch>\n" + bytes(99))
    (tmp_path / "site/nvidia_cuda_runtime-13.5.50.dist-info").mkdir()
    findings = planner.findings(decide(host(tmp_path), plain_target(), Driver("", driver)))
    fixes = [finding.fix for finding in findings if "grid-wide" in finding.text]
    assert [expected in fix for fix in fixes] == ([True] if expected else [])


@pytest.mark.parametrize(
    "off, is_pinned, said",
    [((), False, "work only with the import"), ([BARRIER], False, "fail"), ((), True, "fail")],
)
def test_a_missing_cudadevrt_says_what_becomes_of_barriers(off, is_pinned, said, tmp_path):
    home = tmp_path / "usr/local/cuda-12.4"
    toolkit(home, "12.4")
    machine = host(tmp_path, environ={PIN: str(home)} if is_pinned else {})
    facts = decide(machine, plain_target(), Driver("", (13, 0))).facts._replace(off=frozenset(off))
    texts = [finding.text for finding in judge(choose(facts))]
    assert f"The library cudadevrt is missing: grid-wide barriers {said}." in texts


@pytest.mark.parametrize(
    "release, numba, expected",
    [
        ("0.30.4", (0, 69, 0), ("numba<0.69", "numba-cuda==0.30.4")),
        ("0.30.4", (0, 72, 1), ("numba<0.69", "numba-cuda==0.30.4")),
        ("0.28.2", (0, 69, 0), ("numba-cuda>0.28.2",)),
    ],
)
def test_numba_is_held_back_only_for_the_last_numba_cuda(release, numba, expected, tmp_path):
    target = installed(host(tmp_path), "numba-cuda", release, numba=numba)
    error = "cannot import name 'Gone' from 'numba.core.types'"
    assert outgrown(target, error).install.pip == expected
    assert outgrown(target, "division by zero") is None
