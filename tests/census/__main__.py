"""python -m tests.census [prepare] [--sample N] [--seed N] [--only TEXT] [RESULTS]

Runs the census on the GPU, or without one on a stand-in driver, and prints a table. See
docs/matrix.md. Each result is added to the file RESULTS, and one that is there is not run again.

`prepare` only fills the tests' cache, for a machine without a network; set CENSUS_OFFLINE=1 there.
It also fetches what `fix` has asked for in RESULTS.
"""

import argparse
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from ..support import cache, machine
from . import setups, survey, table


def prepare(chosen, results):
    wanted = [(setup.python, lambda setup=setup: setup.pins) for setup in chosen]
    for lacking in (result["lacking"] for result in results if "lacking" in result):
        wanted.append((lacking[0], lambda lacking=lacking: setups.resolve(*lacking)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda python, pins: setups.prepare(python, pins()), *zip(*wanted)))
        list(pool.map(setups.whole_toolkit, {setup.toolkit for setup in chosen}))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    file = Path(next((word for word in options.words if word != "prepare"), os.devnull))
    saved = [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
    results = {setups.SetUp(*result["setup"]): result for result in saved}
    where = survey.Machine(real=machine.has_gpu())
    chosen = [
        setup for setup in setups.everything(options.seed) if re.search(options.only, str(setup))
    ]
    chosen = [
        s for s in chosen if where.real or "prepare" in options.words or survey.suits_a_stand_in(s)
    ]
    chosen = chosen[: options.sample]
    if "prepare" in options.words:
        prepare(chosen, results.values())
        return print(cache.ROOT)
    left = [setup for setup in chosen if "lacking" in results.get(setup, ["lacking"])]
    with ThreadPoolExecutor(os.cpu_count()) as pool, file.open("a") as output:
        for done in as_completed(pool.submit(survey.survey, setup, where) for setup in left):
            result = results[done.result()["setup"]] = done.result()
            print(json.dumps(result), file=output, flush=True)
            print(result["setup"], *survey.problems(result), sep="\n    ", file=sys.stderr)
    print(table.of([results[setup] for setup in chosen]))
    return int(any(survey.problems(results[setup]) for setup in chosen))


if __name__ == "__main__":
    sys.exit(main())
