import os
import random
import sys

import pytest

from numba_bootstrap._cuda import planner
from numba_bootstrap._cuda.discovery import driver
from numba_bootstrap._cuda.discovery.gpus import Driver, Gpu
from numba_bootstrap._cuda.plan.choice import depends_on_gpu
from numba_bootstrap._rocm import planner as rocm

from ...trees import DAMAGE, decide, host, plain_target, sample, toolkit


def test_the_order_among_toolkits_that_fit(tmp_path):
    """The user's, then torch's, then the environment's, then the system's newest."""
    for version in ("11.8", "12.4", "12.9"):
        toolkit(tmp_path / f"usr/local/cuda-{version}", version)

    def chosen(**environ):
        return (
            decide(host(tmp_path, environ=environ), plain_target(), Driver("", (13, 0)))
            .pieces["nvvm"]
            .version
        )

    assert chosen() == (12, 9)
    toolkit(tmp_path / "site/nvidia/cuda_nvcc", "12.2")
    assert chosen() == (12, 2)
    (tmp_path / "site/torch").mkdir()
    (tmp_path / "site/torch/version.py").write_text("cuda = '11.8'")
    assert chosen() == (11, 8)
    assert chosen(CUDA_HOME=f"{tmp_path}/usr/local/cuda-12.4/nvvm") == (12, 4)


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


@pytest.mark.parametrize("seed", sample(range(150), 3))
def test_properties_of_the_plan(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    machine, sound = random_machine(tmp_path, chance)
    release, capability = chance.choice(list(RELEASES)), chance.choice([37, 61, 75, 86])
    answer = Driver(
        "", tuple(map(int, release.split("."))), "", (Gpu("GPU", divmod(capability, 10)),)
    )
    target = plain_target(numba=(0, 61), search=chance.choice(["classic", "wheels", "pathfinder"]))
    listdir, unreadable = os.listdir, str(tmp_path / chance.choice(PLACES) / "lib64")

    def outcome():
        def shuffled(folder):
            if folder == unreadable:
                raise PermissionError(folder)
            names = listdir(folder)
            return chance.sample(names, len(names))

        monkeypatch.setattr(os, "listdir", shuffled)
        decision = decide(machine, target, answer)
        return decision, planner.findings(decision), driver.find(machine), rocm.make_plan(machine)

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
            decision = decide(machine, plain_target(), Driver("", (12, 4)))
        finally:
            sys.setprofile(None)
        assert len(decision.not_chosen) == 6 * count - 1
        return len(events)

    calls(2)  # fills the caches of `re`
    assert calls(10) <= 10 * calls(1)


@pytest.mark.parametrize("seed", range(20))
def test_the_plan_reads_no_disk(seed, tmp_path, monkeypatch):
    from numba_bootstrap._cuda.plan import choice, verdict
    from numba_bootstrap._rocm import plan as rocm_plan

    machine, _ = random_machine(tmp_path, random.Random(seed))
    decision, found = (
        decide(machine, plain_target(), Driver("", (12, 4))),
        rocm.make_plan(machine).facts,
    )
    with monkeypatch.context() as patch:
        for name in ("os.stat", "os.lstat", "os.listdir", "os.access", "builtins.open"):
            patch.setattr(name, None)
        plan = choice.choose(decision.facts)
        verdict.judge(plan)
        rocm_plan.choose(found)
    assert plan == decision


FOLDERS = ("usr/local/cuda", "usr/local/cuda-12.1", "opt/cuda", "env", "home/v24.3", "home/tk")
HOMES = ("{}", "{}/", "{}/link/..", "./{relative}", "{relative}", '"{}"', "{}/gone")


class Machine:
    """Toolkits whole and damaged, variables, a driver and GPUs; and what stock Numba makes of them."""

    def __init__(self, root, chance):
        self.root, self.releases, self.whole = root, {}, set()
        (root / "env/conda-meta").mkdir(parents=True)
        for place in chance.sample(FOLDERS, chance.randint(1, 4)):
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


@pytest.mark.parametrize("seed", sample(range(400), 4))
def test_where_stocks_choice_works_ours_is_the_same_and_silent(seed, tmp_path):
    machine = Machine(tmp_path, random.Random(seed))
    decision = decide(machine.host, plain_target(numba=(0, 61)), machine.driver)
    plan, loud = decision, [f for f in planner.findings(decision) if f.level != "note"]
    used = [plan.pieces[kind] for kind in ("nvvm", "libdevice", "cudart") if kind in plan.pieces]
    assert not [piece for piece in used if os.path.getsize(piece.path) < 200]  # none is damaged
    if machine.works(machine.stocks()):
        assert {os.path.realpath(piece.root) for piece in used} == {
            str(tmp_path / machine.stocks())
        }
        assert len(used) == 3 and not plan.is_workaround
        assert loud == [] or not machine.valid  # an invalid setting has its one warning
    elif any(machine.works(place) for place in FOLDERS[:4]):
        release = machine.releases[os.path.relpath(os.path.realpath(used[0].root), tmp_path)]
        assert RELEASES[release][1] <= min(machine.gpus)
        assert RELEASES[release][0] <= RELEASES[machine.release][0] or plan.assembler
    if not planner.first_fault(decision) and not depends_on_gpu(
        decision.facts._replace(driver=machine.driver._replace(gpus=()))
    ):
        blind = decide(machine.host, plain_target(numba=(0, 61)), machine.driver._replace(gpus=()))
        assert blind.pieces.get("nvvm") == plan.pieces.get("nvvm")


@pytest.mark.parametrize(
    "capability, version", [((10, 7), (13, 4)), ((9, 0), (13, 0)), ((14, 0), None)]
)
def test_a_gpu_that_a_release_does_not_list_is_not_known_to_it(capability, version, tmp_path):
    toolkit(tmp_path / "usr/local/cuda", "13.0")
    toolkit(tmp_path / "opt/cuda", "13.4")
    answer = Driver("", (13, 5), "", (Gpu("new", capability),))
    target = plain_target(uses_nvjitlink=True)
    decision = decide(
        host(tmp_path, environ={"LD_LIBRARY_PATH": f"{tmp_path}/opt/cuda/lib64"}), target, answer
    )
    assert (None if planner.first_fault(decision) else decision.version("nvvm")) in (
        version,
        version and (13, 4),
    )
    assert decision.facts.unfit((13, 0)) != "" or capability == (9, 0)
