"""python -m tests.judge [prepare] [--seed N] [--setups N | --newest] [--tests N] [--only TEXT] [RESULTS]

Runs upstream's tests on the GPU, or without one on a stand-in driver, and prints the table of
docs/matrix.md. Each result is added to the file RESULTS, and one that is there is not run again.

`prepare` only fills the tests' cache, for a machine without a network; set CENSUS_OFFLINE=1 there.
BOOTSTRAP_TEST_PYTHON names that machine's version of Python, if it is another.
"""

import argparse
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from pathlib import Path

from ..census import setups, survey
from ..support import cache, machine
from . import draw, hearing, ruling


def prepare(setup, where):
    """Each environment fills the cache as it is built."""
    with cache.scratch() as folder:
        setups.build(folder / "baseline", setup.baseline, setup.baseline.pins)
        python = setups.build(folder / "here", setup, setup.pins)
        list(hearing.fixes(where, setup, python, folder))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--setups", type=int, default=40)
    parser.add_argument("--newest", action="store_true")
    parser.add_argument("--tests", type=int, default=100)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    drawn = draw.newest() if options.newest else islice(draw.drawn(options.seed), options.setups)
    chosen = {str(setup): setup for setup in drawn if re.search(options.only, str(setup))}
    where = survey.Machine(real=machine.has_gpu())
    if "prepare" in options.words:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda setup: prepare(setup, where), chosen.values()))
        return print(cache.ROOT)
    file = Path(next(iter(options.words), os.devnull))
    saved = [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
    results = {str(draw.SetUp(*result["setup"])): result for result in saved}
    left = [setup for name, setup in chosen.items() if name not in results]
    with ThreadPoolExecutor(os.cpu_count()) as pool, file.open("a") as output:
        running = [pool.submit(hearing.hear, s, where, options.seed, options.tests) for s in left]
        for done in as_completed(running):
            result = results[str(done.result()["setup"])] = done.result()
            print(json.dumps(result), file=output, flush=True)
            print(result["setup"], *ruling.problems(result), sep="\n    ", file=sys.stderr)
    print(ruling.table([results[name] for name in chosen]))
    return int(any(ruling.problems(results[name]) for name in chosen))


if __name__ == "__main__":
    sys.exit(main())
