"""The promise of no harm on random machines, and what we refuse to trust or to guess."""

import os
import random
import struct

import pytest

from numba_bootstrap._core import binaries, trust
from numba_bootstrap._core.binaries import Defect
from numba_bootstrap._cuda.discovery import driver
from numba_bootstrap._cuda.discovery.gpus import Driver, Gpu
from numba_bootstrap._cuda.discovery.target import Target
from numba_bootstrap._cuda.plan.choice import depends_on_gpu
from numba_bootstrap._rocm import loaded_target as rocm

from .trees import DAMAGE, decide, host, toolkit, write

# An oracle of the test's own: a release's PTX, and its oldest GPU.
RELEASES = {
    "11.8": (78, 35),
    "12.4": (84, 50),
    "12.9": (88, 50),
    "13.0": (90, 75),
    "13.5": (95, 75),
}
PLACES = ("usr/local/cuda", "usr/local/cuda-12.1", "opt/cuda", "env", "home/v24.3", "home/tk")
HOMES = ("{}", "{}/", "{}/link/..", "./{relative}", "{relative}", '"{}"', "{}/gone")


class Machine:
    """Toolkits whole and damaged, variables, a driver and GPUs; and what stock Numba makes of them."""

    def __init__(self, root, chance):
        self.root, self.releases, self.whole = root, {}, set()
        (root / "env/conda-meta").mkdir(parents=True)
        for place in chance.sample(PLACES, chance.randint(1, 4)):
            self.releases[place] = chance.choice(list(RELEASES))
            files = toolkit(root / place, self.releases[place])[:3]
            (root / place / "link").symlink_to("nvvm")
            if chance.random() < 0.25:
                file = chance.choice(files)
                file.unlink()
                DAMAGE[chance.choice(["cut short", "pointer", "empty"])](file)
            else:
                self.whole.add(place)
        self.form, self.home = chance.choice(HOMES), chance.choice([None, *self.releases])
        environ = {}
        if self.home:
            environ["CUDA_HOME"] = self.form.format(root / self.home, relative=self.home)
        self.host = host(root, environ=environ, cwd=str(root))
        self.release = chance.choice(list(RELEASES))
        self.gpus = [chance.choice([61, 70, 80, 90]) for _ in range(chance.randint(1, 3))]
        devices = tuple(Gpu("GPU", divmod(gpu, 10)) for gpu in self.gpus)
        self.driver = Driver("", tuple(map(int, self.release.split("."))), "", devices)

    @property
    def valid(self):
        return not self.home or (self.form in HOMES[:5] and self.home in self.whole)

    def stocks(self):
        """Numba takes its conda environment, else CUDA_HOME as it stands, else /usr/local/cuda."""
        if "env" in self.releases:
            return "env"
        if self.home:
            return self.home if self.form in HOMES[:5] else None
        return "usr/local/cuda"

    def works(self, place):
        if place not in self.whole:
            return False
        ptx, oldest = RELEASES[self.releases[place]]
        return ptx <= RELEASES[self.release][0] and oldest <= min(self.gpus)


@pytest.mark.parametrize("seed", range(400))
def test_where_stocks_choice_works_ours_is_the_same_and_silent(seed, tmp_path):
    machine = Machine(tmp_path, random.Random(seed))
    decision = decide(machine.host, Target(numba=(0, 61)), machine.driver)
    plan, loud = decision.plan, [f for f in decision.findings if f.level != "note"]
    used = [plan.pieces[kind] for kind in ("nvvm", "libdevice", "cudart") if kind in plan.pieces]
    assert not [piece for piece in used if os.path.getsize(piece.path) < 200]  # none is damaged
    if machine.works(machine.stocks()):
        assert {os.path.realpath(piece.root) for piece in used} == {
            str(tmp_path / machine.stocks())
        }
        assert len(used) == 3 and not plan.is_workaround
        assert loud == [] or not machine.valid  # an invalid setting has its one warning
    elif any(machine.works(place) for place in PLACES[:4]):
        release = machine.releases[os.path.relpath(os.path.realpath(used[0].root), tmp_path)]
        assert RELEASES[release][1] <= min(machine.gpus)
        assert RELEASES[release][0] <= RELEASES[machine.release][0] or plan.assembler
    if not decision.fault and not depends_on_gpu(
        decision.facts._replace(driver=machine.driver._replace(gpus=()))
    ):
        blind = decide(machine.host, Target(numba=(0, 61)), machine.driver._replace(gpus=()))
        assert blind.plan.pieces.get("nvvm") == plan.pieces.get("nvvm")


@pytest.mark.parametrize(
    "name, platform", [("a.so", "linux"), ("a.dll", "win32"), ("a.bc", "linux")]
)
def test_a_file_cut_anywhere_is_ruled_out(name, platform, tmp_path):
    file, machine = tmp_path / name, host(tmp_path, platform=platform)
    write(file)
    assert binaries.defect(machine, str(file), name != "a.bc") == ""
    for size in reversed(range(file.stat().st_size)):
        os.truncate(file, size)
        assert binaries.defect(machine, str(file), name != "a.bc") in Defect.DAMAGE


def test_a_library_whose_headers_point_anywhere_raises_nothing(tmp_path):
    write(tmp_path / "a.so")
    data = bytearray((tmp_path / "a.so").read_bytes())
    struct.pack_into("<Q", data, 32, 2**64 - 1)
    (tmp_path / "a.so").write_bytes(data)
    assert binaries.defect(host(tmp_path), str(tmp_path / "a.so")) == Defect.CUT_SHORT


def nvvm(machine, answer=None):
    return decide(machine, Target(), answer or Driver()).plan.pieces.get("nvvm")


@pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "CUDA_HOME"])
@pytest.mark.parametrize(
    "entry, mode, trusted", [("mylibs", 0o755, False), ("lib", 0o1777, False), ("lib", 0o755, True)]
)
def test_a_root_is_guessed_only_around_its_own_folder_and_where_others_cannot_write(
    variable, entry, mode, trusted, tmp_path
):
    toolkit(tmp_path / "shared", "12.4")
    (tmp_path / "shared" / entry).mkdir()
    (tmp_path / "shared").chmod(mode)
    assert (
        bool(nvvm(host(tmp_path, environ={variable: str(tmp_path / "shared" / entry)}))) == trusted
    )


def test_what_the_user_names_or_numba_would_take_is_trusted(tmp_path):
    for place in ("usr/local/cuda", "opt/cuda"):
        toolkit(tmp_path / place, "12.4")[0].parent.chmod(0o777)
    assert nvvm(host(tmp_path)).root == str(tmp_path / "usr/local/cuda")
    assert nvvm(host(tmp_path, environ={"CUDA_HOME": "/gone"})) is None
    assert nvvm(host(tmp_path, environ={"CUDA_HOME": f"{tmp_path}/opt/cuda"})).origin == "CUDA_HOME"


def test_on_windows_neither_a_drive_nor_a_strangers_folder_is_a_root(tmp_path):
    write(tmp_path / "nvvm/bin/nvvm64_40_0.dll")
    (tmp_path / "tools").mkdir()
    machine = host(tmp_path, environ={"PATH": str(tmp_path / "tools")}, platform="win32")
    assert nvvm(machine) is None
    assert not trust.Trust(machine).covers("/nvvm/bin/nvvm64_40_0.dll", "/")


@pytest.mark.parametrize("mode", [0o755, 0o1777])
def test_librocmlite_beside_rocm_path_must_be_trusted(mode, tmp_path):
    write(tmp_path / "shared/rocm/lib/libhsa-runtime64.so")
    write(tmp_path / "shared/numba_install_dep/librocmlite.so")
    (tmp_path / "shared").chmod(mode)
    plan = rocm.decide(host(tmp_path, environ={"ROCM_PATH": f"{tmp_path}/shared/rocm"}))[1]
    assert "hsa" in plan.parts and ("rocmlite" in plan.parts) == (mode == 0o755)


def test_the_driver_is_sought_on_the_path_that_the_loader_read(tmp_path):
    for folder in ("at start", "later"):
        write(tmp_path / folder / "libcuda.so.1")
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/environ").write_bytes(b"A=1\0LD_LIBRARY_PATH=at start\0")
    machine = host(tmp_path, environ={"LD_LIBRARY_PATH": f"{tmp_path}/later"}, cwd=str(tmp_path))
    assert driver.find(machine).path == f"{tmp_path}/at start/libcuda.so.1"


@pytest.mark.parametrize(
    "capability, version", [((10, 7), (13, 4)), ((9, 0), (13, 0)), ((14, 0), None)]
)
def test_a_gpu_that_a_release_does_not_list_is_not_known_to_it(capability, version, tmp_path):
    toolkit(tmp_path / "usr/local/cuda", "13.0")
    toolkit(tmp_path / "opt/cuda", "13.4")
    answer = Driver("", (13, 5), "", (Gpu("new", capability),))
    target = Target(uses_nvjitlink=True)
    decision = decide(
        host(tmp_path, environ={"LD_LIBRARY_PATH": f"{tmp_path}/opt/cuda/lib64"}), target, answer
    )
    assert (None if decision.fault else decision.plan.version("nvvm")) in (
        version,
        version and (13, 4),
    )
    assert decision.facts.unfit((13, 0)) != "" or capability == (9, 0)
