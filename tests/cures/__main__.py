"""python -m tests.cures [--seed N] [--failing N] RESULTS

Draws set-ups until so many fail even with the import, runs `fix --yes` in each of those and in every
tenth that works, and prints the table of docs/matrix.md. The driver is a stand-in.
Each result is added to the file RESULTS, and one that is there is not run again.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..support.tables import markdown
from . import case, draw


def run(seed, number):
    setup = draw.drawn(seed, number)
    log = case.failure(setup) if setup else ""
    result = case.cure(setup, log) if log or (setup and number % 10 == 0) else {}
    return {"number": number, "setup": setup and str(setup), **result}


def table(results):
    failing = [result for result in results if result.get("log")]
    working = [result for result in results if result.get("log") == ""]
    cured = [result for result in failing if not result["left"]]
    seconds = sorted(result["seconds"] for result in failing)
    rows = {
        "install cleanly": sum(bool(result["setup"]) for result in results),
        "fail even with the import": len(failing),
        "work after `fix --yes`": len(cured),
        "of those, cured by a search and not by the tables": sum(
            "has worked in" in r["said"] for r in cured
        ),
        "of those that work after it, `explain` named a package that it changed": sum(
            case.blamed(result) in result["changed"] for result in cured
        ),
        "worked, and got `fix --yes` too": len(working),
        "of those, broken by it": sum(bool(result["left"]) for result in working),
        "seconds for `fix`: the median, and the most": f"{statistics.median(seconds):g}, {seconds[-1]}",
    }
    return markdown(["set-ups", "count"], list(rows.items()))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--failing", type=int, default=100)
    options = parser.parse_args()
    options.file.touch()
    done = {r["number"]: r for r in map(json.loads, options.file.read_text().splitlines())}
    numbers = (number for number in itertools.count() if number not in done)

    lock = threading.Lock()

    def work():
        while sum(bool(result.get("log")) for result in list(done.values())) < options.failing:
            with lock:
                number = next(numbers)
            result = done[number] = run(options.seed, number)
            with lock, options.file.open("a") as output:
                print(json.dumps(result), file=output)

    with ThreadPoolExecutor() as pool:
        for worker in [pool.submit(work) for _ in range(os.cpu_count() + 1)]:
            worker.result()
    results = [done[number] for number in sorted(done)]
    last = [r["number"] for r in results if r.get("log")][options.failing - 1]
    results = [result for result in results if result["number"] <= last]
    for result in (result for result in results if "log" in result and case.problems(result)):
        print(
            result["number"], result["setup"], *case.problems(result), sep="\n    ", file=sys.stderr
        )
    print(table(results))


if __name__ == "__main__":
    main()
