"""Real installs, each compiled in with and without the import. See docs/matrix.md.

python -m tests.matrix
"""

import sys

from .support.installs import BUILT_IN, MLIR, NO_TOOLKIT, NUMBA_CUDA, OLD_BUILT_IN, Install
from .support.installs import NEWEST_NUMBA as NUMBA
from .support.installs import NEWEST_NUMBA_CUDA as NEWEST
from .support.programs import COMPILE, COMPILE_MLIR
from .support.tables import last_error, markdown

CORE_0_3 = ("cuda-core==0.3.*",)
WINDOWS_CONDA_13 = Install("3.11", "0.61.2", "conda 13.0", windows=True)
OUTGROWN = Install("3.12", NUMBA, "pip 12.9", "0.20.1")
DRIFTED = Install("3.12", NUMBA, "pip 12.9", "0.24.0")

# CI runs these.
QUICK = [
    Install("3.8", "0.57.1", "pip 11.8"),
    Install("3.11", "0.61.2", "system 12.4 + pip 12.9"),
    OLD_BUILT_IN,
    BUILT_IN,
    NO_TOOLKIT,
    Install("3.10", "0.60.0", "pip 12.4", "0.0.17.1"),
    NUMBA_CUDA,
    MLIR,
    WINDOWS_CONDA_13,
]
CELLS = [
    *QUICK,
    Install("3.9", "0.60.0", "conda 12.4"),
    Install("3.13", NUMBA, "conda 13.0"),
    Install("3.11", "0.61.2", "pip 12.9", "0.15.2"),
    Install("3.11", "0.62.1", "system 12.4 + pip 12.9", NEWEST),
    Install("3.8", "0.57.1", "conda 11.8"),
    Install("3.10", "0.57.1", "system 12.4"),
    Install("3.11", "0.57.1", "pip 12.4"),
    Install("3.8", "0.58.1", "system 11.8"),
    Install("3.9", "0.58.1", "pip 11.8"),
    Install("3.10", "0.58.1", "conda 12.4"),
    Install("3.11", "0.58.1", "pip 13.0"),
    Install("3.10", "0.60.0", "conda 11.8"),
    Install("3.11", "0.60.0", "pip 12.1"),
    Install("3.12", "0.60.0", "system 13.0"),
    Install("3.10", "0.61.2", "conda 12.9 + system 13.0"),
    Install("3.13", "0.61.2", "pip 13.0"),
    Install("3.11", "0.62.1", "pip 12.9"),
    Install("3.12", "0.62.1", "conda 13.0"),
    Install("3.13", "0.62.1", "system 12.4"),
    Install("3.10", NUMBA, "pip 11.8"),
    Install("3.11", NUMBA, "conda 12.9"),
    Install("3.12", NUMBA, "system 13.0"),
    Install("3.13", NUMBA, "pip 13.5"),
    Install("3.10", "0.56.4", "system 12.4", extra=("setuptools<81",)),
    Install("3.9", "0.60.0", "conda 11.8", "0.0.17.1"),
    Install("3.12", "0.61.2", "system 12.4", "0.4.0"),
    Install("3.12", "0.61.2", "pip 13.0", "0.8.0"),
    Install("3.11", "0.61.2", "system 12.4 + pip 12.9", "0.11.0"),
    Install("3.12", "0.61.2", "conda 12.4", "0.15.2"),
    Install("3.11", "0.61.2", "pip 12.9", "0.18.1", CORE_0_3),
    Install("3.12", "0.62.1", "pip 13.0", "0.20.1", CORE_0_3),
    Install("3.13", "0.62.1", "conda 12.9", "0.20.1"),
    Install("3.12", "0.63.1", "pip 12.9", "0.24.0"),
    OUTGROWN,
    DRIFTED,
    MLIR._replace(toolkits=""),
    MLIR._replace(toolkits="system 13.0", extra=(*MLIR.extra, "nvidia-nvjitlink==13.0.*")),
    MLIR._replace(toolkits="pip 12.9", extra=()),
    Install("3.12", "0.62.1", "system 13.0", "0.27.0"),
    Install("3.10", NUMBA, "pip 12.9", NEWEST),
    Install("3.13", NUMBA, "conda 13.0", NEWEST),
    Install("3.12", NUMBA, "system 13.0", NEWEST),
    Install("3.12", NUMBA, "", NEWEST),
    # Python 3.12 and later call a function that Wine 8 lacks.
    Install("3.11", "0.58.1", "pip 11.8", windows=True),
    Install("3.11", "0.61.2", "pip 12.9", windows=True),
    Install("3.11", "0.61.2", "conda 12.9", windows=True),
    Install("3.11", "0.60.0", "installer 12.9", windows=True),
    Install("3.11", NUMBA, "pip 13.0", windows=True),
    Install("3.11", NUMBA, "installer 13.0", windows=True),
    Install("3.11", "0.61.2", "", windows=True),
    Install("3.11", "0.61.2", "conda 13.0", "0.4.0", windows=True),
    Install("3.11", NUMBA, "pip 13.0", NEWEST, windows=True),
    Install("3.11", NUMBA, "conda 12.9", NEWEST, windows=True),
]


def can_work(cell):
    """Whether what is installed is enough: a toolkit, and versions that suit each other."""
    return bool(cell.toolkits) and not cell.numba.startswith("0.56") and cell != OUTGROWN


def examine(cell):
    """What stock gives, what the import gives, and what is wrong with that, if anything is."""
    python = cell.get()
    program = COMPILE_MLIR if cell.mlir else COMPILE
    stock, booted = python.stock(program), python.booted(program)
    said = [
        last_error(run) if run.returncode else f"compiles ({run.value['release']})"
        for run in (stock, booted)
    ]
    if not can_work(cell):
        explained = "\n  Fix: " in booted.stderr.rpartition("Traceback")[2]
        return *said, "" if booted.returncode and explained else f"not explained:\n{booted.output}"
    if booted.returncode or booted.warnings:
        return *said, booted.output
    if stock.returncode == 0 and stock.value != booted.value:
        return *said, f"stock gave {stock.value}, and the import {booted.value}"
    return *said, ""


def main():
    rows, wrong = [], 0
    for cell in sorted(
        CELLS,
        key=lambda c: (
            c.windows,
            c.mlir,
            tuple(map(int, f"{c.numba_cuda or 0}.0".split(".")[:2])),
            bool(c.numba_cuda),
            c.numba,
        ),
    ):
        stock, booted, problem = examine(cell)
        wrong += bool(problem)
        print(f"{cell}: {problem or 'as it should be'}", file=sys.stderr)
        where = [
            "Wine" if cell.windows else "Linux",
            cell.python,
            cell.numba,
            f"mlir {cell.mlir}" if cell.mlir else cell.numba_cuda,
            cell.toolkits or "none",
        ]
        rows.append([*where, stock, booted])
    print(
        markdown(
            ["system", "Python", "numba", "numba-cuda", "toolkits", "stock", "with the import"],
            rows,
        )
    )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
