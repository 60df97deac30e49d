"""`python benchmarks/logs.py`: `explain` and `compare` at a usual size and at ten times that.

Each runs in a process whose address space is capped, so this needs Linux. Time is linear where
the ratio is at most 10, and memory is flat where it is near 1.
"""

from __future__ import annotations

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from typing import Callable, Iterator

CAP_MIB = 256
ERROR = "CudaAPIError: [34] Call to cuInit results in CUDA_ERROR_STUB_LIBRARY\n"
WORDS = "model loader batch sampler optim module engine utils hooks config dataset worker".split()  # noqa: SIM905
Lines = Iterator[str]


def training(chance: random.Random) -> Lines:
    """Progress, and nothing else."""
    for step in range(sys.maxsize):
        stamp = f"2026-03-01 10:{step // 60 % 60:02}:{step % 60:02}"
        yield f"[{stamp}] epoch {step // 999} step {step} loss {chance.random():.5f} lr 3e-05\n"


def tracebacks(chance: random.Random) -> Lines:
    """Errors that have nothing to do with a GPU, each through other files."""
    while True:
        yield "Traceback (most recent call last):\n"
        for _ in range(chance.randint(3, 12)):
            package, file, function = chance.choices(WORDS, k=3)
            file = chance.choice([file, "__init__"])
            path = f"/srv/env/lib/python3.12/site-packages/{package}/{file}.py"
            yield f'  File "{path}", line {chance.randint(1, 999)}, in {function}\n'
            yield f"    return self.{chance.choice(WORDS)}({chance.choice(WORDS)})\n"
        name = chance.choice(WORDS)
        yield chance.choice(
            [
                f"AttributeError: 'NoneType' object has no attribute '{name}'\n",
                f"ModuleNotFoundError: No module named '{name}'\n",
                f"RuntimeError: DataLoader {name} is killed by signal: Terminated.\n",
            ]
        )


def one_fault_again(chance: random.Random) -> Lines:
    """A job that retries: the same fault of the set-up, among unrelated errors."""
    for line in tracebacks(chance):
        yield line + ERROR * (chance.random() < 0.02)


def log(lines: Callable[[random.Random], Lines]) -> Callable[[int], Lines]:
    """So many megabytes of these lines, with a fault in the last."""

    def write(megabytes: int) -> Lines:
        size = 0
        for line in lines(random.Random(0)):
            size += len(line)
            yield line
            if size > megabytes * 1e6:
                break
        yield ERROR

    return write


def reports(nodes: int) -> Lines:
    """One job's output under `srun --label`, with 64 nodes' lines interleaved at a time."""
    command = [sys.executable, "-m", "numba_bootstrap", "doctor", "--json", "--timeout", "1"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    for first in range(0, nodes, 64):
        ranks = range(first, min(first + 64, nodes))
        jobs = ({"id": "1.0", "rank": rank, "size": nodes} for rank in ranks)
        texts = [json.dumps({**report, "host": f"n{j['rank']}", "job": j}, indent=2) for j in jobs]
        for row in zip(*map(str.splitlines, texts)):
            yield from (f"{rank}: {line}\n" for rank, line in zip(ranks, row))


def nested(kilobytes: int) -> Lines:
    """Two reports, after JSON that opens and never closes."""
    yield '0: {"schema":' * (kilobytes * 1000 // 13) + "\n"
    yield from reports(2)


CASES = (
    ("explain", "a training log, MB", log(training), 100, "driver-library"),
    ("explain", "unrelated tracebacks, MB", log(tracebacks), 10, "driver-library"),
    ("explain", "one fault many times, MB", log(one_fault_again), 10, "driver-library"),
    ("compare", "reports of nodes", reports, 1000, '"missing": []'),
    ("compare", "nested JSON, kB", nested, 300, '"n1"'),
)


def measure(command: str, lines: Lines, expected: str) -> tuple[float, float]:
    """The seconds that it takes, and its peak of memory in MiB."""
    with tempfile.NamedTemporaryFile("w") as file, tempfile.TemporaryFile("w+") as output:
        file.writelines(lines)
        file.flush()
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "numba_bootstrap", command, "--json", file.name],
            stdout=output,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_MIB << 20,) * 2),
        )
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
        output.seek(0)
        if expected not in output.read():
            raise SystemExit(f"{command} has not given its answer")
    return seconds, usage.ru_maxrss / 1024


if __name__ == "__main__":
    print(f"With at most {CAP_MIB} MiB of address space:")
    for command, name, write, size, expected in CASES:
        (short, small), (long, large) = (
            measure(command, write(n), expected) for n in (size, 10 * size)
        )
        print(
            f"{command}, {name}: {size}: {short:.1f} s, {small:.0f} MiB; "
            f"{10 * size}: {long:.1f} s, {large:.0f} MiB; "
            f"ratios {long / short:.1f} and {large / small:.2f}"
        )
