"""Which failures count against us, and the table of docs/matrix.md."""

import re
from collections import Counter

from ..support.tables import markdown
from .draw import SetUp

# Why a test that passes on the baseline may fail here, whatever we do.
EXCUSES = {
    "names a GPU that this toolkit has dropped": (
        r"compute capability [\d.]+, which was asked for|\ANvvm.*\s*.*compute_[35]\d is an unsupported"
    ),
    "uses an instruction that the other GPU lacks": (
        r"(?s)For GPU.* not supported on \.target|For GPU 7.*no suitable.*__nv_bfloat16"
    ),
    # Only a `PTXSource` that the test has handed over gets that name.
    "links PTX that it has made for our GPU": r"(?s)For GPU.*\.target is higher.*<unnamed-ptx>",
    "fails in its own code for the CPU, with this NumPy or Numba": "target is not in the traceback",
    "asserts on the text of PTX": r"(?s)\AAssertionError.*/tests/.*: self\.assert.*(?:ptx|asm|sass)",
}


def excuse(error):
    return next((why for why, pattern in EXCUSES.items() if re.search(pattern, error)), "")


def _counting(errors):
    return {name: error for name, error in errors.items() if not excuse(error)}


def counted(result):
    """The tests that fail with the import, pass on the baseline, and have no excuse."""
    return _counting({name: result["failed"][name] for name in result["sound"]})


def uncured(result):
    """Those that no install of `fix` has made pass."""
    left = _counting(result["left"])
    return {name: left[name] for name in counted(result) if name in left}


def problems(result):
    found = [f"{name} is worse than stock: {result['failed'][name]}" for name in result["worse"]]
    when = "even after fix" if result["fixes"] else "while doctor is silent"
    return found + [f"{name} fails {when}: {error}" for name, error in uncured(result).items()]


def _row(results):
    tally = Counter()
    for result in results:
        failed, sound = len(result["failed"]), len(result["sound"])
        counting, left = len(counted(result)), len(uncured(result))
        tally.update(setups=1, passed=result["passed"], unsound=failed - sound)
        tally.update(excused=sound - counting, cured=counting - left, left=left)
        tally.update(worse=len(result["worse"]))
    return list(tally.values())


def table(results):
    """A row for each target, and then the excuses."""
    packages = sorted({SetUp(*result["setup"]).package for result in results})
    rows = [[name, *_row(r for r in results if r["setup"][0] == name)] for name in packages]
    header = ["target", "set-ups", "tests that pass", "fail on the baseline too", "do not count"]
    header += ["pass after `fix`", "still fail", "worse than stock"]
    excuses = Counter(excuse(r["failed"][name]) for r in results for name in r["sound"])
    tables = (
        markdown(header, [*rows, ["all", *_row(results)]]),
        markdown(["does not count, since it", "tests"], [e for e in excuses.items() if e[0]]),
    )
    return "\n\n".join(tables)
