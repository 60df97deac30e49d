"""`doctor` names each cause, and exits 1 only where kernels cannot run."""

import json
import os
import pty
import subprocess

import pytest

from ..support import cache, installs, standins
from ..support.installs import Install
from ..support.programs import STATUS


def doctor(python, status, *expected, **machine):
    result = python.cli("doctor", "--timeout", 10 if "hung" in expected else 60, **machine)
    assert result.returncode == status, result.output
    assert not [text for text in expected if text not in result.stdout], result.output
    assert "A step failed" not in result.stdout
    return result.stdout


def fake_package(folder, name, version, **files):
    """The files of a package that `doctor` reads, and never imports."""
    (folder / f"{name}-{version}.dist-info").mkdir(parents=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def torch(folder, cuda):
    files = {
        "torch/__init__.py": "raise SystemExit",
        "torch/version.py": f"cuda: Optional[str] = '{cuda}'",
    }
    return fake_package(folder, "torch", "2.6.0", **files)


@pytest.mark.parametrize(
    "cuda, machine, said, build",
    [
        ("", {}, "torch is not installed", "cu130"),
        ("13.0", {"release": "570.86"}, "cannot use a driver for CUDA 12.8", "cu126"),
        ("12.6", {"cc": (12, 0)}, "no code for compute capability 12.0", "cu130"),
    ],
)
def test_it_names_the_builds_of_torch_that_can_run_here(
    cuda, machine, said, build, built_in, gpu, tmp_path
):
    path = [torch(tmp_path, cuda)] if cuda else []
    doctor(built_in, 0, said, f"download.pytorch.org/whl/{build}", path=path, **gpu(**machine))


@pytest.mark.parametrize("python", ["built_in", "numba_cuda"])
def test_a_sound_machine_has_no_fault_and_fits_a_screen(python, request, gpu):
    expected = ("RTX 3050", "Driver 580.65", "It needs the import", "Next: put this line")
    output = doctor(request.getfixturevalue(python), 0, *expected, **gpu())
    assert len(output.splitlines()) <= 24 and "\033" not in output


def test_no_gpu_is_said_calmly(built_in):
    assert "✗" not in doctor(built_in, 0, "but cannot run. No NVIDIA GPU or driver is here.")


@pytest.mark.parametrize(
    "package, expected",
    [("numpy==2.3.5", "'numpy<2.3,>=1.24'"), ("llvmlite==0.43.0", "llvmlite<0.45")],
)
def test_version_skew(old_built_in, package, expected):
    path = [cache.wheels(package)]
    assert old_built_in.stock("import numba", path=path).returncode == 1
    doctor(old_built_in, 1, expected, path=path)


def test_a_numba_that_refuses_a_numpy_which_its_metadata_allows():
    python = Install("3.8", "0.58.0", "pip 11.8").get()
    path = [cache.wheels("numpy==1.21.6", python="3.8")]
    assert "needs NumPy 1.22 or greater" in python.stock("import numba", path=path).stderr
    doctor(python, 1, "'numpy<1.26,>=1.22'", path=path)


def test_a_numba_cuda_that_is_older_than_python():
    python = Install("3.14", "0.65.0", "pip 12.9", "0.20.1", ("cuda-core<0.5",)).get()
    assert "NotImplementedError: (3, 14)" in python.stock("import numba.cuda").stderr
    doctor(python, 1, "does not work with this Python", "'numba-cuda>=0.21'")


def test_bindings_that_are_too_old_for_the_pathfinder():
    extra = ("cuda-bindings==12.9.1", "cuda-core<1.3")
    python = installs.NUMBA_CUDA_12._replace(extra=extra).get()
    assert "no attribute 'IS_WINDOWS'" in python.booted("import numba.cuda").stderr
    doctor(python, 1, "'cuda-bindings>12.9.1,<13'")


def test_a_gpu_older_than_the_toolkit(numba_cuda, gpu):
    doctor(numba_cuda, 1, "it starts at 7.5", "nvidia-cuda-nvcc-cu12", **gpu(cc=(6, 1)))


def test_a_gpu_newer_than_the_toolkit(old_built_in, gpu):
    machine = gpu(gpu="GeForce RTX 5090", cc=(12, 0), release="570.86")
    python = installs.NUMBA_CUDA._replace(toolkits="pip 12.4", extra=()).get()
    doctor(
        python, 1, "is older than the GeForce RTX 5090", "nvidia-cuda-nvcc-cu12==12.8.*", **machine
    )
    doctor(old_built_in, 0, **machine)  # the driver's linker takes PTX for an older GPU


def test_a_numba_older_than_the_toolkit():
    python = Install("3.10", "0.56.4", "system 12.4", extra=("setuptools<81",)).get()
    doctor(python, 1, "needs Numba 0.57 or later", "nvidia-cuda-nvcc-cu11")


def test_an_old_nvjitlink_that_breaks_torch(built_in, tmp_path):
    old = cache.conda("libnvjitlink=12.1") / "lib"
    path = [torch(tmp_path, "12.9"), cache.wheels("nvidia-nvjitlink-cu12==12.9.*")]
    doctor(
        built_in,
        1,
        "undefined symbol: __nvJitLink",
        f"take {old} off",
        path=path,
        LD_LIBRARY_PATH=old,
    )
    doctor(built_in, 0, "torch 2.6.0, built for CUDA 12.9", path=path)


@pytest.mark.parametrize(
    "init, cause",
    [(100, "sees no device"), (802, "fabric manager"), (803, "differ in version"), (804, "forward-compat"),
     (999, "started without the GPU"), (-1, "crashed with SIGSEGV"), (-2, "hung")],
)  # fmt: skip
def test_a_driver_that_does_not_start(built_in, gpu, init, cause):
    doctor(built_in, 1, cause, **gpu(init=init))


def test_a_hidden_gpu(built_in, gpu):
    doctor(
        built_in,
        1,
        "CUDA_VISIBLE_DEVICES='' hides every GPU",
        CUDA_VISIBLE_DEVICES="",
        **gpu(init=100),
    )


def test_a_driver_started_before_any_fork(built_in, gpu, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)"
    )
    doctor(built_in, 0, "CUDA initialized before forking", "`spawn`", path=[tmp_path], **gpu())


def test_a_partial_toolkit(no_toolkit):
    path = [cache.wheels("nvidia-cuda-nvcc-cu12==12.4.*")]
    doctor(
        no_toolkit,
        0,
        "NVRTC is missing",
        "cudadevrt is missing",
        "nvidia-cuda-nvrtc-cu12==12.4.*",
        path=path,
    )
    doctor(
        installs.NUMBA_CUDA._replace(toolkits="").get(),
        1,
        "✗ NVRTC is missing",
        path=[cache.wheels("nvidia-nvvm==13.0.*")],
    )


def test_nemos_check(built_in, no_toolkit):
    old, new = (cache.wheels(f"nemo-toolkit=={version}") for version in ("2.5.3", "3.0.0"))
    doctor(built_in, 0, "is_supported_version()", "upcasts 16-bit logits", path=[old])
    doctor(
        built_in,
        0,
        "wants CUDA 13, and the runtime is 12.9",
        path=[cache.wheels("nemo-toolkit==2.6.0")],
    )
    assert "not supported" not in doctor(built_in, 0, "NeMo 3.0.0", path=[new])
    doctor(
        no_toolkit, 0, "wants CUDA 12 or 13", path=[new], CUDA_HOME=installs.system_toolkit("11.8")
    )


def test_the_nvcc_wheel_has_no_nvcc(built_in):
    doctor(built_in, 0, "has libNVVM and ptxas, but no nvcc")


def test_torchs_extension_builds(built_in, gpu, tmp_path):
    cache.link_tree(installs.system_toolkit("13.0"), tmp_path / "cuda")
    standins.script(tmp_path / "cuda/bin/nvcc", "")
    machine = {"CUDA_HOME": tmp_path / "cuda", "TORCH_CUDA_ARCH_LIST": "7.5;9.0+PTX", **gpu()}
    expected = ("nvcc is 13.0, torch 12.9", "leaves out this GPU, 8.6")
    output = doctor(built_in, 0, *expected, path=[torch(tmp_path / "site", "12.9")], **machine)
    assert ("ninja is not on PATH" in output) != os.path.exists("/usr/bin/ninja")


def test_wsl(built_in, tmp_path):
    standins.driver(tmp_path / "usr/lib/wsl/lib")
    standins.script(tmp_path / "usr/lib/wsl/lib/nvidia-smi", "")
    old = standins.script(tmp_path / "bin/ncu", "echo Version 2022.4.1.0").parent
    machine = {"files": tmp_path, "PATH": f"{old}:/usr/bin:/bin"}
    assert "this is WSL 1" in built_in.booted(STATUS, **machine).value["reason"]
    doctor(built_in, 0, "in WSL", "this is WSL 1", "A kernel ran all the same", **machine)
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/dxg").touch()
    expected = (
        "add /usr/lib/wsl/lib to PATH",
        "too old to profile in WSL",
        "NVIDIA Control Panel",
        "19044",
    )
    doctor(built_in, 0, *expected, **machine)


def test_cuda_core_and_the_bindings_disagree(numba_cuda):
    path = [cache.wheels("cuda-core==1.3.1")]
    doctor(
        numba_cuda, 1, "cuda-core 1.3.1 needs cuda-bindings >= 13.5", "'cuda-core<1.3'", path=path
    )


def test_what_numbast_lacks(numba_cuda, tmp_path):
    path = [fake_package(tmp_path, "ast_canopy", "0.10.1")]
    doctor(numba_cuda, 0, "crt headers", "nvidia-cuda-crt==13.0.*", path=path)


def test_json_is_one_document(no_toolkit):
    result = no_toolkit.cli("doctor", "--json")
    document = json.loads(result.stdout)
    assert (result.returncode, document["schema"], document["ok"]) == (1, 1, False)
    assert [f["code"] for f in document["findings"] if f["level"] == "fault"] == ["libnvvm-missing"]


def test_markdown_masks_the_home_and_keeps_text_as_text(built_in):
    home = built_in.prefix.parent
    output = built_in.cli("doctor", "--markdown", HOME=home, CUDA_HOME="/```/x").stdout
    assert str(home) not in output and f"~/{built_in.prefix.name}" in output
    assert output.count("\n````") == 2


@pytest.mark.parametrize("no_color", [None, "1"])
def test_colour_on_a_terminal(built_in, no_color):
    ours, theirs = pty.openpty()
    environ = {k: str(v) for k, v in built_in.environ(NO_COLOR=no_color).items() if v}
    subprocess.run(
        [built_in.executable, "-m", "numba_bootstrap", "doctor"],
        stdout=theirs,
        env=environ,
        check=False,
    )
    assert (b"\033[32m" in os.read(ours, 4096)) == (no_color is None)


STORE = "from numba_bootstrap._core import host\nfrom numba_bootstrap._doctor import record\nrecord.store(host.Host.current(), numba_bootstrap.status().to_dict())"


def test_it_shows_what_has_changed_since_the_last_pass(built_in, gpu, tmp_path):
    machine = {"XDG_DATA_HOME": tmp_path / "data", **gpu()}
    assert built_in.booted(STORE, **machine).returncode == 0
    doctor(built_in, 0, "Nothing has changed", CUDA_VISIBLE_DEVICES=0, **machine)
    machine.update(gpu(release="570.86"), NUMBA_OPT=2, path=[torch(tmp_path / "site", "12.9")])
    doctor(
        built_in,
        0,
        "driver: 580.65",
        "-> 570.86",
        "package torch: none -> 2.6.0",
        "NUMBA_OPT: none -> 2",
        **machine,
    )


def test_format_1_of_the_record_opens_and_a_damaged_one_costs_nothing(built_in, tmp_path):
    built_in.booted(STORE, XDG_DATA_HOME=tmp_path)
    (record,) = (tmp_path / "numba-bootstrap").iterdir()
    record.write_text(
        '{"format": 1, "time": "2026-12-25 09:00", "facts": {"package numba": "0.60.0"}}'
    )
    doctor(built_in, 0, "2026-12-25 09:00", "package numba: 0.60.0 -> ", XDG_DATA_HOME=tmp_path)
    for damage in (b'{"format": 1, "ti', b"\xff\xfe", b'{"time": 1, "facts": []}', b"[]"):
        record.write_bytes(damage)
        assert "self-test passed" not in doctor(built_in, 0, XDG_DATA_HOME=tmp_path)
    assert built_in.booted(STORE, XDG_DATA_HOME="/proc/read-only").output == ""


def test_wsl_without_an_nvidia_gpu_is_no_fault(built_in, tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/dxg").touch()
    doctor(built_in, 0, "never install a Linux driver", files=tmp_path)
