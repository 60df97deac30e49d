"""The GPU's best GEMM kernel beside cuBLAS, by kernel time in one run.

python benchmarks/gemm.py --seed SEED            40 shapes drawn from that seed
python benchmarks/gemm.py [M,N,K ...]            these shapes, or else six large ones
python benchmarks/gemm.py --sustained SECONDS    any of those, under load
"""

from __future__ import annotations

import argparse
import contextlib
import io
import statistics

import shapes

from numba_bootstrap.selftest import _bench, _gemm
from numba_bootstrap.selftest._environment import capability
from numba_bootstrap.selftest._stages import GEMMS, GPU

SIZES = (*(f"{n},{n},{n}" for n in (1024, 2048, 4096, 8192)), "16384,1024,4096", "4000,5000,3000")


def shares(kind: str, size: str, seconds: str) -> tuple[float, float]:
    """Print one shape's row, and give its share of cuBLAS's speed, plain and starting early."""
    m, n, k = map(int, size.split(","))
    best = [gemm for gemm in GEMMS if not _gemm.obstacle(gemm, capability(), (m, n, k))][-1]
    with contextlib.redirect_stdout(io.StringIO()):  # its progress
        results = _bench.measure("bench", GPU, size, seconds, [best])["bench"]["results"]
    ours, early, cublas = results[0], results[-2], results[-1]  # a long one never starts early
    if "skipped" in cublas:
        raise SystemExit(f"No cuBLAS: {cublas['skipped']}.")
    off = max(abs(r[end] / r["tflops"] - 1) for r in results for end in ("slowest", "fastest"))
    speeds = f"{ours['tflops']:.0f} | {cublas['tflops']:.0f} | {ours['of_cublas']:.1%}"
    speeds += f" | {early['of_cublas']:.1%}"
    print(f"| {kind} | {size} | {best} | {speeds} | {off:.1%} |", flush=True)
    return ours["of_cublas"], early["of_cublas"]


def main() -> None:
    """Print a row for each shape, and then the geometric mean and the lowest of the shares."""
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--seed")
    parser.add_argument("--sustained", default="0")
    options = parser.parse_args()
    cases = [("", size) for size in options.sizes]
    if options.seed is not None:
        cases = [(kind, ",".join(map(str, size))) for kind, size in shapes.draw(options.seed)]
    print("| kind | M,N,K | kernel | TFLOP/s | cuBLAS | share | starting early | furthest round |")
    print("| --- " * 8 + "|")
    found = zip(*(shares(kind, size, options.sustained) for kind, size in cases))
    for name, each in zip(("no early start", "starting early"), found):
        mean = statistics.geometric_mean(each)
        print(f"{name}: geometric mean {mean:.1%}, lowest {min(each):.1%}")


if __name__ == "__main__":
    main()
