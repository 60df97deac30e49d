"""`compare`, on the output of jobs as launchers leave it."""

import io
import json
import random
import re
import tracemalloc

import pytest

from numba_bootstrap._core import saved_text
from numba_bootstrap._fleet import streams
from numba_bootstrap._fleet.nodes import Fleet
from numba_bootstrap._report import Report

from ...support.cache import REPO
from ..saved import FORMS
from ..trees import sample

REAL = json.loads((REPO / "tests/quick/released/0.2.0/doctor.json").read_text("utf-8"))
# Each is given the rank, and a number that grows with every line.
PREFIXES = {
    "srun": "{0:2}: ",
    "torchrun": "[rank{0}]: ",
    "torchrun --tee": "[default{0}]:",
    "Open MPI": "[1,{0}]<stdout>:",
    "Open MPI 5": "[prterun-login-4711@1,{0}]<stdout>: ",
    "MPICH": "[{0}] ",
    "Ray": "\x1b[36m(check pid=8{0}17, ip=10.0.0.{0})\x1b[0m ",
    "pdsh": "gpu-node{0}: ",
    "kubectl": "[pod/check-{0}-x7k2p/main] 2026-03-01T10:00:00.{1:09}Z ",
    "docker compose": "worker-{0}  | ",
    "a time first": "[2026-03-01 10:00:{2:02},{1:03}] {0}: ",
    "seconds since 1970": "1772359200.{1:06} {0}: ",
    "two launchers": "{0}: [rank0]: ",
    "two launchers and a time": "Mar  1 10:00:{2:02} {3}: [default{4}]:",
}


def report(host, driver="580.65", fault=None, indent=2, **more):
    findings = [{"level": "fault", "code": "cuinit-failed", "text": fault}] if fault else []
    document = {**REAL, "host": host, "time": host, "findings": findings, "usable": True, **more}
    document.update(
        driver={"path": "/lib", "version": driver, "cuda": "13.0"}, gpus=[{"name": "H100"}] * 8
    )
    return json.dumps(document, indent=indent) + "\n"


def job(prefix, outputs, seed=0):
    """The outputs of the ranks, interleaved at random. As srun does, it splits long lines."""
    queues = {
        rank: [piece for line in text.splitlines() for piece in re.findall(".{1,1024}", line)]
        for rank, text in outputs.items()
    }
    turns = [rank for rank, queue in queues.items() for _ in queue]
    random.Random(seed).shuffle(turns)
    return "".join(
        f"{prefix.format(rank, i % 1000, i % 60, *divmod(rank, 2))}{queues[rank].pop(0)}\n"
        for i, rank in enumerate(turns)
    )


@pytest.mark.parametrize("form", FORMS)
def test_the_few_are_set_apart_from_the_many(form, cli):
    odd = report("odd", "580.82", "No fabric.")
    nodes = [report("a"), report("b", indent=None), odd, report("d")]
    status, output = cli("compare", *map(FORMS[form], nodes))
    assert status == 1 and output.startswith("Of 4 nodes, these stand apart: odd\n")
    assert "driver\n  3 nodes: 580.65 (CUDA 13.0)\n  odd: 580.82 (CUDA 13.0)\n" in output
    assert "  odd: No fabric." in output and "GPUs" not in output


@pytest.mark.parametrize("indent", [2, None], ids=["indented", "compact"])
@pytest.mark.parametrize("launcher", sample(PREFIXES, 3))
class TestOneJob:
    @pytest.fixture
    def compare(self, launcher, indent, cli):
        def run(changes):
            outputs = {rank: report(f"n{rank}", indent=indent) for rank in range(5)}
            outputs.update({rank: change(outputs[rank]) for rank, change in changes.items()})
            status, output = cli("compare --json", job(PREFIXES[launcher], outputs, launcher))
            return status, json.loads(output)

        return run

    def test_sound_nodes_get_the_all_clear(self, compare):
        status, answer = compare({1: lambda text: f"Loading module cuda/12.4\n{text}Done."})
        assert status == 0 and sorted(answer["nodes"]) == [f"n{rank}" for rank in range(5)]

    def test_one_differs(self, compare):
        status, answer = compare({3: lambda text: text.replace("580.65", "580.82")})
        assert (status, answer["apart"], answer["missing"]) == (1, ["n3"], [])
        assert answer["differences"]["driver"]["580.82 (CUDA 13.0)"] == ["n3"]

    @pytest.mark.parametrize("share", [0.001, 0.01, 0.3, 0.7, 0.999])
    def test_a_report_that_is_cut_short_is_named(self, compare, share):
        status, answer = compare({4: lambda text: text[: int(len(text) * share)]})
        assert (status, len(answer["nodes"]), len(answer["missing"])) == (1, 4, 1)

    def test_a_node_that_died_is_named(self, compare):
        status, answer = compare({4: lambda text: "Segmentation fault (core dumped)"})
        assert (status, len(answer["nodes"]), len(answer["missing"])) == (1, 4, 1)


def test_a_node_that_wrote_nothing_is_known_by_its_rank(cli):
    text = job(PREFIXES["srun"], {rank: report(f"n{rank}") for rank in (0, 2, 3)})
    status, output = cli("compare", text + "srun: error: n4: task 4: Killed\n")
    assert status == 1 and re.findall(r"Not compared: label (\d)", output) == ["1", "4"]
    assert output.endswith("The other 3 nodes are alike.\n")


def test_reports_may_follow_each_other_in_one_file(cli):
    assert cli("compare", report("a") + report("b")) == (0, "All 2 nodes are alike.\n")
    for cut in (report("b")[:900], report("b", indent=None)[:900]):
        status, output = cli("compare", report("a") + cut + "\n" + report("c"))
        assert status == 1 and output.startswith("Not compared: b "), output


@pytest.mark.parametrize("text", [report("c")[:80], "", "{}", "Killed"])
def test_a_file_without_a_report_is_named(text, cli):
    status, output = cli("compare", report("a"), report("b"), text)
    assert status == 1 and output.startswith("Not compared") and "file 2" in output
    assert output.endswith("The other 2 nodes are alike.\n")
    assert cli("compare", text, text)[0] == cli("compare", report("a"))[0] == 2


def test_a_fault_that_every_node_has_is_named(cli):
    nodes = [report(host, fault="No fabric.") for host in "ab"]
    status, output = cli("compare", *nodes)
    assert status == 1 and "every node: No fabric." in output
    answer = json.loads(cli("compare --json", *nodes)[1])
    assert answer["shared"] == {"fault cuinit-failed": "No fabric."} and not answer["ok"]


def test_no_control_code_reaches_the_terminal(cli):
    codes = "\x1b]0;title\x07\x1bc\x08\x9b2J\u202e"
    output = cli("compare", report(codes), report("b", driver=codes), report("c"))[1]
    assert "\\x9b" in output and output.replace("\n", "").isprintable()


LAUNCHERS = {
    "srun": ("SLURM_PROCID", "SLURM_NTASKS"),
    "torchrun --tee": ("RANK", "WORLD_SIZE"),
    "Open MPI": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    "MPICH": ("PMI_RANK", "PMI_SIZE"),
}


@pytest.mark.parametrize("labelled", [True, False], ids=["labelled", "in turn"])
@pytest.mark.parametrize("silent", [None, 0, 2, 3])
@pytest.mark.parametrize("launcher", sample(LAUNCHERS, 2))
def test_a_rank_that_is_silent_is_missed(launcher, silent, labelled, cli, monkeypatch):
    outputs = {}
    for rank in {0, 1, 2, 3} - {silent}:
        for name, value in zip(LAUNCHERS[launcher], (rank, 4)):
            monkeypatch.setenv(name, str(value))
        outputs[rank] = report(f"n{rank}", job=Report().to_dict()["job"])
    text = job(PREFIXES[launcher], outputs) if labelled else "".join(outputs.values())
    status, output = cli("compare --json", text)
    missing = [] if silent is None else [f"rank {silent} of 4"]
    assert (status, json.loads(output)["missing"]) == (len(missing), missing)


@pytest.mark.parametrize("launcher", ["srun", "torchrun --tee", "Open MPI", "Open MPI 5", "MPICH"])
def test_a_middle_rank_is_missed_among_reports_that_have_no_rank(launcher, cli):
    text = job(PREFIXES[launcher], {rank: report(f"n{rank}") for rank in (0, 1, 3)})
    status, output = cli("compare", text)
    assert status == 1 and re.match(r"Not compared: \w+ 2 of", output)


@pytest.mark.parametrize(
    "line",
    ["srun: error: n3: task 3: Segmentation fault", "srun: error: n[3-4]: tasks 3-4: Killed",
     "mpirun noticed that process rank 3 with PID 0 on node n3 exited on signal 9 (Killed).",
     "  Process name: [[4711,1],3]", "  rank      : 3 (local_rank: 3)",
     "=   RANK 3 PID 4711 RUNNING AT n3"],
)  # fmt: skip
def test_a_failure_that_only_the_launcher_reports_counts(line, cli):
    status, output = cli("compare", f"{report('a')}{report('b')}{line}\n")
    assert status == 1 and re.match(r"Not compared: \w+ 3 of", output)


def test_one_file_or_its_copy_given_twice_is_one_node(cli, tmp_path):
    assert "two nodes or more" in cli("compare", report("a"), report("a"))[1]
    (tmp_path / "link").symlink_to("file 0")
    answer = cli(f"compare {tmp_path / 'link'}", report("a"), report("b"))
    assert answer == (0, "All 2 nodes are alike.\n")


@pytest.mark.parametrize("indent", [2, None], ids=["indented", "compact"])
@pytest.mark.parametrize("end", ["\n", ""])
@pytest.mark.parametrize("length", [899, 1024, 5000, pytest.param(3 << 20, marks=pytest.mark.slow)])
@pytest.mark.parametrize("start", ["PATH=", '"', '{"loss": "'])
def test_a_long_line_hides_no_report(start, length, end, indent, cli):
    noise = start.ljust(length, "x") + end
    nodes = [noise + report(host, indent=indent) for host in "ab"]
    assert (
        cli("compare", *nodes) == cli("compare", "".join(nodes)) == (0, "All 2 nodes are alike.\n")
    )


@pytest.mark.slow
def test_more_nodes_and_more_noise_take_little_more_memory(cli):
    def peak(nodes):
        text = "".join(f"step {i} loss 0.5\n" * 500 + report(f"n{i}") for i in range(nodes))
        file = io.BufferedReader(io.BytesIO(text.encode()))
        tracemalloc.start()
        try:
            fleet = Fleet()
            fleet.read("file", saved_text.blocks(file, 1))
            assert len(fleet.nodes) == nodes
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(320) < 1.3 * peak(160)


def test_too_many_nodes_are_refused(cli, monkeypatch):
    monkeypatch.setattr(streams, "MOST_NODES", 3)
    status, output = cli("compare", job("{0}: ", {rank: report(f"n{rank}") for rank in range(5)}))
    assert status == 2 and "The limit is 3" in output
