"""Public programs that use `numba.cuda`, each stock and with the import, on both targets.

python -m tests.gpu.corpus prepare [LIST]    downloads them; needs a network, but no GPU
python -m tests.gpu.corpus [NAME ...]        runs them, and prints a row for each

`prepare` leaves out what the GPU's interpreter has: this one's packages, or the names in LIST.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from pathlib import Path

from ..support import cache
from ..support.tables import last_error, markdown
from . import targets

# Each name is a function of programs/public.py, which raises unless its result is right.
PROGRAMS = {
    "nemo_model": "nemo-toolkit[asr]==3.0.0",
    "speechbrain": "speechbrain==1.1.2",
    "warprnnt": "warprnnt-numba==0.4.1",
    "pysdtw": "pysdtw==0.0.5",
    "stumpy": "stumpy==1.14.1",
    "gamdpy": "gamdpy==0.8.3",
    "fbpic": "fbpic==0.27.1",
    "rotate_iou": "mmdet3d==1.4.0",
    "xarray_spatial": "xarray-spatial==0.10.20",
    "pylops": "pylops==2.9.0",
    "disimpy": "disimpy==0.3.0",
    "awkward": "awkward==2.15.1",
}
ALONE = PROGRAMS["rotate_iou"]  # one file of it is run, which needs none of its dependencies
OWN_VERSION = {"lightning"}  # NeMo does not import with a later one than it asks for
UNSUPPORTED = {("awkward", "built-in")}  # it calls what only numba-cuda has
SECONDS = int(os.environ.get("CORPUS_SECONDS", 600))


def folder(have=None):
    """The programs and what they need, less the packages in `have`."""

    def build(target):
        if have is None:
            raise cache.Unavailable("run `python -m tests.gpu.corpus prepare` first")
        wanted = [*(p for p in PROGRAMS.values() if p != ALONE), "pyfftw", "dask", "torch==2.11.0"]
        options = ["--python-version", targets.PYTHON, "--python-platform", "x86_64-manylinux_2_28"]
        command = [
            cache.tool("uv"),
            "pip",
            "compile",
            "-",
            "--no-annotate",
            "--no-header",
            "--no-python-downloads",
            *options,
        ]
        pins = subprocess.check_output(command, input="\n".join(wanted), text=True).split()
        lacking = [
            pin
            for pin in pins
            if pin.partition("==")[0] not in {*have} - OWN_VERSION and not pin.startswith("nvidia-")
        ]
        cache.pip_install("--no-deps", *options, "--target", target, *lacking, ALONE)
        shutil.rmtree(target / "wandb/bin", ignore_errors=True)  # large, and never started

    return cache.cached(build, "corpus", *PROGRAMS.values(), targets.PYTHON)


def run(name, target, line, **variables):
    program = f"{line}\nimport runpy; runpy.run_path('tests/gpu/programs/public.py')[{name!r}]()"
    # Unlike `python -S`, this reaches a program's own subprocesses.
    path = [folder(), targets.no_redirect()] if target == "built-in" else [folder()]
    return targets.run(
        "numba-cuda",
        "-c",
        program,
        path=path,
        wrapper=["timeout", SECONDS],
        OMP_NUM_THREADS=1,
        **variables,
    )


def cell(name, target, line):
    result = run(name, target, line)
    if result.returncode and line:
        print(f"{name} on {target}:\n{result.output[-2500:]}", file=sys.stderr)
    said = last_error(result) if result.returncode else result.stdout.splitlines()[-1]
    print(f"{name}, {target}, {line or 'stock'}: {said}", file=sys.stderr)
    return said


def main(*arguments):
    if arguments[:1] == ("prepare",):
        own = [d.name.lower().replace("_", "-") for d in distributions()]
        print(folder(Path(arguments[1]).read_text().split() if arguments[1:] else own))
        return 0
    if targets.why_not():
        sys.exit(targets.why_not())
    targets.no_redirect()
    names, both = arguments or PROGRAMS, targets.TARGETS[:2]
    jobs = [
        (n, target, line)
        for line in ("import numba_bootstrap", "")
        for n in names
        for target in both
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        cells = dict(zip(jobs, pool.map(lambda job: cell(*job), jobs)))
    columns = [(target, line) for target in both for line in ("", "import numba_bootstrap")]
    header = [
        "program",
        *(f"{target}, {'with the import' if line else 'stock'}" for target, line in columns),
    ]
    rows = [
        [PROGRAMS[n].replace("==", " "), *(cells[(n, *column)] for column in columns)]
        for n in names
    ]
    print(markdown(header, rows))
    ours = [text for job, text in cells.items() if job[2] and job[:2] not in UNSUPPORTED]
    return 0 if all(text.startswith("right") for text in ours) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
