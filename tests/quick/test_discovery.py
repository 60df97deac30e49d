"""Discovery and the plan on made-up trees: each layout, then seeded random ones."""

import os
import random
import sys

import pytest

from numba_bootstrap._cuda.discovery import driver, gpus
from numba_bootstrap._cuda.discovery.gpus import Driver, Gpu
from numba_bootstrap._cuda.discovery.kinds import PIN
from numba_bootstrap._cuda.discovery.target import Target
from numba_bootstrap._cuda.plan.choice import choose
from numba_bootstrap._cuda.plan.facts import BARRIER
from numba_bootstrap._cuda.plan.verdict import judge
from numba_bootstrap._rocm import loaded_target as rocm

from .trees import DAMAGE, decide, host, toolkit, write

WINDOWS = {"platform": "win32"}
CUDA_13 = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0"
HPC = "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/12.4"
LAYOUTS = {
    "conda cudatoolkit": ("env/lib/libnvvm.so.4", "env/lib", "env/lib/libcudart.so.12", {}),
    "conda, targets": ("env/nvvm/lib64/libnvvm.so.4", "env/nvvm/libdevice", "env/targets/x86_64-linux/lib/libcudart.so.12", {}),
    "conda cudatoolkit, Windows": ("env/Library/bin/nvvm64_40_0.dll", "env/Library/bin", "env/Library/bin/cudart64_12.dll", WINDOWS),
    "a hand-made copy": ("env/Library/bin/nvvm.dll", "env/Library/bin", "env/Library/bin/cudart64_12.dll", WINDOWS),
    "installer, Windows, no variable": (f"{CUDA_13}/nvvm/bin/x64/nvvm64_40_0.dll", f"{CUDA_13}/nvvm/libdevice", f"{CUDA_13}/bin/x64/cudart64_13.dll", WINDOWS),
    "Debian": ("usr/lib/x86_64-linux-gnu/libnvvm.so.4", "usr/lib/cuda/nvvm/libdevice", "usr/lib/x86_64-linux-gnu/libcudart.so.12", {}),
    "Debian on Arm": ("usr/lib/aarch64-linux-gnu/libnvvm.so.4", "usr/lib/nvidia-cuda-toolkit/libdevice", "usr/lib/aarch64-linux-gnu/libcudart.so.12", {"machine": "aarch64"}),
    "installer, Windows on Arm": (f"{CUDA_13}/nvvm/bin/arm64/nvvm64_40_0.dll", f"{CUDA_13}/nvvm/libdevice", f"{CUDA_13}/bin/arm64/cudart64_13.dll", WINDOWS),
    "Nix": ("opt/cuda/nvvm/lib/libnvvm.so.4", "opt/cuda/nvvm/libdevice", "opt/cuda/lib/libcudart.so.12", {}),
    "Arch": ("opt/cuda/nvvm/lib64/libnvvm.so.4", "opt/cuda/nvvm/libdevice", "opt/cuda/lib64/libcudart.so.12", {}),
    "Jetson": ("usr/local/cuda-12.2/nvvm/lib64/libnvvm.so.4", "usr/local/cuda-12.2/nvvm/libdevice", "usr/local/cuda-12.2/targets/aarch64-linux/lib/libcudart.so.12", {"machine": "aarch64"}),
    "HPC SDK": (f"{HPC}/nvvm/lib64/libnvvm.so.4", f"{HPC}/nvvm/libdevice", f"{HPC}/lib64/libcudart.so.12", {}),
    "a module, by its nvcc": ("sw/a/nvvm/lib64/libnvvm.so.4", "sw/a/nvvm/libdevice", "sw/a/lib64/libcudart.so.12", {}),
    "a module, by the loader's path": ("sw/b/nvvm/lib64/libnvvm.so.4", "sw/b/nvvm/libdevice", "sw/b/lib64/libcudart.so.12", {}),
    "torch's cudart, Windows": ("site/nvidia/cuda_nvcc/nvvm/bin/nvvm64_40_0.dll", "site/nvidia/cuda_nvcc/nvvm/libdevice", "site/torch/lib/cudart64_12.dll", WINDOWS),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_found(layout, tmp_path):
    nvvm, libdevice, cudart, facts = LAYOUTS[layout]
    files = {"nvvm": nvvm, "libdevice": f"{libdevice}/libdevice.10.bc", "cudart": cudart}
    for file in (
        *files.values(),
        "env/conda-meta/history",
        "sw/a/bin/nvcc",
        "site/torch/__init__.py",
    ):
        write(
            tmp_path / file,
            "13.0" if "v13" in nvvm else "12.4",
            machine=facts.get("machine", "x86_64"),
        )
    variables = {
        "PATH": "sw/a/bin",
        "LD_LIBRARY_PATH": "sw/b/lib64",
        "PROGRAMFILES": "Program Files",
    }
    environ = {name: str(tmp_path / value) for name, value in variables.items()}
    pieces = decide(host(tmp_path, environ=environ, **facts), Target(), Driver()).plan.pieces
    assert {kind: piece.path for kind, piece in pieces.items()} == {
        k: str(tmp_path / f) for k, f in files.items()
    }


@pytest.mark.parametrize(
    "files, facts",
    [
        (("bin/cudart64_110.dll", "bin/cudart64_12.dll", "lib/x64/cudadevrt.lib"), WINDOWS),
        (("lib/libcudart.so.11.0", "lib/libcudart.so.12", "lib/libcudadevrt.a"), {}),
    ],
)
def test_wheels_of_cuda_12_installed_over_those_of_11(files, facts, tmp_path):
    site = tmp_path / "site"
    nvvm = "bin/nvvm64_40_0.dll" if facts else "lib64/libnvvm.so"
    for file in (nvvm, "libdevice/libdevice.10.bc"):
        write(site / "nvidia/cuda_nvcc/nvvm" / file, "12.9")
    for file in (*files, "include/cuda_runtime.h"):
        write(site / "nvidia/cuda_runtime" / file)
    for part in ("nvcc", "runtime"):
        for release in ("cu11-11.8.89", "cu12-12.9.79"):
            (site / f"nvidia_cuda_{part}_{release}.dist-info").mkdir()
    plan = decide(host(tmp_path, **facts), Target(), Driver("", (13, 0))).plan
    assert {plan.version(kind) for kind in ("nvvm", "cudart", "cudadevrt", "headers")} == {(12, 9)}


def test_the_order_among_toolkits_that_fit(tmp_path):
    """The user's, then torch's, then the environment's, then the system's newest."""
    for version in ("11.8", "12.4", "12.9"):
        toolkit(tmp_path / f"usr/local/cuda-{version}", version)

    def chosen(**environ):
        return (
            decide(host(tmp_path, environ=environ), Target(), Driver("", (13, 0)))
            .plan.pieces["nvvm"]
            .version
        )

    assert chosen() == (12, 9)
    toolkit(tmp_path / "site/nvidia/cuda_nvcc", "12.2")
    assert chosen() == (12, 2)
    (tmp_path / "site/torch").mkdir()
    (tmp_path / "site/torch/version.py").write_text("cuda = '11.8'")
    assert chosen() == (11, 8)
    assert chosen(CUDA_HOME=f"{tmp_path}/usr/local/cuda-12.4/nvvm") == (12, 4)


def test_a_cudart_older_than_torchs_is_not_loaded_before_it(tmp_path):
    toolkit(tmp_path / "usr/local/cuda-12.1", "12.1")
    write(tmp_path / "site/nvidia/cuda_runtime/lib/libcudart.so.12")
    (tmp_path / "site/nvidia_cuda_runtime_cu12-12.8.90.dist-info").mkdir()
    (tmp_path / "site/torch").mkdir()
    (tmp_path / "site/torch/version.py").write_text("cuda = '12.8'")
    pieces = decide(host(tmp_path), Target(), Driver()).plan.pieces
    assert (pieces["nvvm"].version, pieces["cudart"].version) == ((12, 1), (12, 8))


@pytest.mark.parametrize(
    "visible, by_bus, in_any_order",
    [(None, "AB", "AB"), ("1", "B", "AB"), ("GPU-b,0", "BA", "AB"), ("GPU-b", "B", "B"),
     ("", "", ""), ("-1", "", ""), ("0,7,1", "A", "AB")],
)  # fmt: skip
def test_a_number_may_mean_any_of_unlike_gpus(visible, by_bus, in_any_order, tmp_path):
    def names(second=(8, 6), **environ):
        environ.update({} if visible is None else {"CUDA_VISIBLE_DEVICES": visible})
        listed = [Gpu("A", (6, 1), "GPU-aa"), Gpu("B", second, "GPU-bb")]
        return "".join(gpu.name for gpu in gpus.visible(host(tmp_path, environ=environ), listed))

    assert names(CUDA_DEVICE_ORDER="PCI_BUS_ID") == names(second=(6, 1)) == by_bus
    assert names() == in_any_order


# An oracle of the test's own: a release's PTX, and its oldest GPU.
RELEASES = {
    "11.8": (78, 35),
    "12.1": (81, 50),
    "12.5": (85, 50),
    "12.6": (85, 50),
    "12.9": (88, 50),
    "13.0": (90, 75),
    "13.5": (95, 75),
}
PLACES = (
    "usr/local/cuda",
    "usr/local/cuda-x",
    "opt/cuda",
    "env",
    "site/nvidia/cuda_nvcc",
    "my cuda/中",
    "opt/rocm",
)


def random_machine(root, chance):
    """A host, and for each usable libNVVM its release."""
    sound = {}
    (root / "env/conda-meta").mkdir(parents=True)
    for place in chance.sample(PLACES, chance.randint(0, len(PLACES))):
        version = chance.choice(list(RELEASES))
        nvvm, _, *libraries = toolkit(root / place, version)
        sound[str(nvvm)] = version
        for file in (nvvm, *libraries):
            if chance.random() < 0.25:
                file.unlink()
                chance.choice(list(DAMAGE.values()))(file)
                sound.pop(str(file), None)
        if chance.random() < 0.3:
            (root / place / "targets").symlink_to(chance.choice([".", "targets", ".."]))
    forms = (
        "{}",
        '"{}"',
        " {}/ ",
        "{}/nvvm",
        "{}/lib64:",
        "{}/gone",
        "",
        ".",
        "~",
        "$UNSET/{}",
        "'",
        "\udcff{}",
    )
    names = (
        "CUDA_HOME",
        "CUDA_PATH",
        "NUMBAPRO_NVVM",
        "LD_LIBRARY_PATH",
        "PATH",
        "NUMBA_CUDA_DRIVER",
        "ROCM_PATH",
        "HSAILBIN",
    )
    environ = {
        n: chance.choice(forms).format(root / chance.choice(PLACES))
        for n in names
        if chance.random() < 0.4
    }
    return host(root, environ=environ), sound


@pytest.mark.parametrize("seed", range(150))
def test_properties_of_the_plan(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    machine, sound = random_machine(tmp_path, chance)
    release, capability = chance.choice(list(RELEASES)), chance.choice([37, 61, 75, 86])
    answer = Driver(
        "", tuple(map(int, release.split("."))), "", (Gpu("GPU", divmod(capability, 10)),)
    )
    target = Target(numba=(0, 61), search=chance.choice(["classic", "wheels", "pathfinder"]))
    listdir, unreadable = os.listdir, str(tmp_path / chance.choice(PLACES) / "lib64")

    def outcome():
        def shuffled(folder):
            if folder == unreadable:
                raise PermissionError(folder)
            names = listdir(folder)
            return chance.sample(names, len(names))

        monkeypatch.setattr(os, "listdir", shuffled)
        decision = decide(machine, target, answer)
        return decision.plan, decision.findings, driver.find(machine), rocm.decide(machine)

    first = outcome()
    assert outcome() == first
    plan, findings = first[:2]

    def fits(version):
        return RELEASES[version][0] <= RELEASES[release][0] and RELEASES[version][1] <= capability

    nvvm = plan.pieces.get("nvvm")
    assert all(not piece.defect and os.path.isfile(piece.path) for piece in plan.pieces.values())
    assert nvvm is None or os.path.realpath(nvvm.path) in sound
    if any(
        fits(version)
        for path, version in sound.items()
        if "my cuda" not in path and "rocm" not in path
    ):
        assert fits(sound[os.path.realpath(nvvm.path)])
    elif nvvm is None or not (fits(sound[os.path.realpath(nvvm.path)]) or plan.assembler):
        assert findings[0].level == "fault" or findings[0].code == "last-resort"
        assert findings[0].fix


def test_the_cost_grows_no_faster_than_the_number_of_paths_and_toolkits(tmp_path):
    """Counted in function calls, which a busy machine does not change."""

    def calls(count):
        root = tmp_path / str(count)
        for i in range(3 * count):
            toolkit(root / f"usr/local/cuda-12.{i}", f"12.{i}")
            toolkit(root / f"site{i}/nvidia/cuda_nvcc", "12.4")
        machine, events = host(root, [f"site{i}" for i in range(6 * count)]), []
        sys.setprofile(lambda *event: events.append(None))
        try:
            decision = decide(machine, Target(), Driver("", (12, 4)))
        finally:
            sys.setprofile(None)
        assert len(decision.plan.not_chosen) == 6 * count - 1
        return len(events)

    calls(2)  # fills the caches of `re`
    assert calls(10) <= 10 * calls(1)


def test_a_folder_named_after_the_wheel_is_not_taken_for_the_drivers(tmp_path):
    toolkit(tmp_path / "nvidia-nvvm-13.5", "13.5")
    machine = host(tmp_path, environ={"CUDA_HOME": str(tmp_path / "nvidia-nvvm-13.5")})
    assert decide(machine, Target(), Driver()).plan.pieces["nvvm"].version == (13, 5)


@pytest.mark.parametrize("seed", range(20))
def test_the_plan_reads_no_disk(seed, tmp_path, monkeypatch):
    from numba_bootstrap._cuda.plan import choice, verdict
    from numba_bootstrap._rocm import plan as rocm_plan

    machine, _ = random_machine(tmp_path, random.Random(seed))
    decision, found = decide(machine, Target(), Driver("", (12, 4))), rocm.decide(machine)[0]
    with monkeypatch.context() as patch:
        for name in ("os.stat", "os.lstat", "os.listdir", "os.access", "builtins.open"):
            patch.setattr(name, None)
        plan = choice.choose(decision.facts)
        verdict.judge(decision.facts, plan)
        rocm_plan.choose(found)
    assert plan == decision.plan


def test_below_a_named_root_an_unknown_layout_is_searched_to_a_bound(tmp_path):
    for root, depth in (("near", "odd/x"), ("far", "a/b/c/d/e/f/g")):
        for name in ("compiler/libnvvm.so.4", "share/bc/libdevice.10.bc"):
            write(tmp_path / root / depth / name)
        decision = decide(
            host(tmp_path, environ={"CUDA_HOME": str(tmp_path / root)}), Target(), Driver()
        )
        assert decision.complete == (root == "near") == (not decision.facts.inventory.findings)


@pytest.mark.parametrize("named", [False, True])
def test_rocms_core_folders_are_found(named, tmp_path):
    root = tmp_path / ("elsewhere" if named else "opt/rocm")
    for version in ("7.9", "7.10"):
        write(root / f"core-{version}/lib/libhsa-runtime64.so.1")
    plan = rocm.decide(host(tmp_path, environ={"ROCM_PATH": str(root)} if named else {}))[1]
    assert (plan.root.version, plan.ignored) == ((7, 10), {})


@pytest.mark.parametrize("gpu", [(3, 7), (7, 5)])
@pytest.mark.parametrize("in_conda", [False, True])
def test_driver_470_is_offered_a_toolkit_that_fits_it(gpu, in_conda, tmp_path):
    write(tmp_path / "env" / ("conda-meta/python-3-0.json" if in_conda else "pyvenv.cfg"))
    fault = decide(host(tmp_path), Target(), Driver("", (11, 4), "470", (Gpu("", gpu),))).fault
    assert '"cudatoolkit>=11,<11.5"' in fault.fix and bool(fault.install) == in_conda
    assert ("CUDA_HOME" in fault.fix) != in_conda


@pytest.mark.parametrize("gpu, fix", [((3, 7), "older CUDA"), ((7, 5), "update the driver")])
def test_only_a_gpu_that_has_newer_drivers_is_told_to_update(gpu, fix, tmp_path):
    old, target = Driver("", (11, 4), "", (Gpu("", gpu),)), Target(needs_nvrtc=True)
    assert fix in decide(host(tmp_path), target, old).fault.fix


@pytest.mark.parametrize("driver, expected", [((13, 0), "runtime==13.0.*"), ((13, 5), None)])
def test_a_cudadevrt_newer_than_the_linker_gets_an_install(driver, expected, tmp_path):
    toolkit(tmp_path / "usr/local/cuda-13.0", "13.0")[2].unlink()
    for file in ("lib/libcudart.so.13", "lib/libcudadevrt.a"):
        write(tmp_path / "site/nvidia/cu13" / file, "13.5")
    (tmp_path / "site/nvidia/cu13/lib/libcudadevrt.a").write_bytes(b"!<arch>\n" + bytes(99))
    (tmp_path / "site/nvidia_cuda_runtime-13.5.50.dist-info").mkdir()
    findings = decide(host(tmp_path), Target(), Driver("", driver)).findings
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
    facts = decide(machine, Target(), Driver("", (13, 0))).facts._replace(off=frozenset(off))
    texts = [finding.text for finding in judge(facts, choose(facts))]
    assert f"The library cudadevrt is missing: grid-wide barriers {said}." in texts


@pytest.mark.parametrize(
    "on_path, mode, trusted", [(True, 0o775, True), (True, 0o777, False), (False, 0o775, False)]
)
def test_a_clusters_module_is_trusted_unless_everyone_can_write_to_it(
    on_path, mode, trusted, tmp_path, monkeypatch
):
    root, stat = tmp_path / "sw/cuda", os.stat
    toolkit(root, "12.4")
    write(root / "bin/nvcc")
    root.chmod(mode)

    def owned_by_another(path, **options):
        found = list(stat(path, **options))
        found[4:6] = [54321, 54321] if str(path).startswith(str(tmp_path / "sw")) else found[4:6]
        return os.stat_result(found)

    monkeypatch.setattr(os, "stat", owned_by_another)
    environ = {"LD_LIBRARY_PATH": f"{root}/lib64", "PATH": f"{root}/bin" if on_path else ""}
    assert decide(host(tmp_path, environ=environ), Target(), Driver()).complete == trusted


@pytest.mark.parametrize("is_valid", [True, False])
def test_the_users_folder_for_libclang_is_kept_where_it_has_one(is_valid, tmp_path):
    for file in ("lib/libamdhip64.so", "lib/libhsa-runtime64.so", "llvm/lib/libclang.so"):
        write(tmp_path / "opt/rocm" / file)
    write(tmp_path / "site/numba/hip/__init__.py")
    write(tmp_path / "site/numba/__init__.py")
    write(tmp_path / "mine" / ("libclang.so" if is_valid else "other.so"))
    machine = host(tmp_path, environ={"NUMBA_HIP_LIBCLANG_PATH": str(tmp_path / "mine")})
    plan = rocm.decide(machine)[1]
    assert plan.parts["libclang"].path.startswith(str(tmp_path / "mine")) == is_valid
    assert ("NUMBA_HIP_LIBCLANG_FILE" in plan.variables) != is_valid
    assert len(rocm.warnings(machine, plan)) == (not is_valid)
