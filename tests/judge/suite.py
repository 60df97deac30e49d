"""Runs some of the installed target's own tests. It takes and prints what ../census/uses.py does."""

import faulthandler
import importlib
import json
import os
import re
import sys
import time
import traceback
import unittest

SECONDS_A_TEST, SECONDS_A_PROCESS = 150, 300
IS_REAL = sys.argv[1] == "check"
_TEST_CODE = re.compile(r"/tests/|/testing(\.py|/)|/unittest/|/filecheck/")
_TARGET = re.compile("/numba/cuda/|/numba_bootstrap/")
OUTSIDE = "The target is not in the traceback."


class Result(unittest.TestResult):
    """`error` is the first one, with its place; "" for a pass, and None for a skip."""

    error = ""

    def addError(self, test, err):
        is_skip = err[0].__name__ == "Skipped"  # pytest's own
        self.error = self.error or (None if is_skip else describe(err[1]))

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            self.addError(test, err)

    def addSkip(self, test, reason):
        self.error = self.error or None


def describe(error):
    frames = traceback.extract_tb(error.__traceback__)
    is_tests = _TEST_CODE.search(frames[-1].filename)
    if isinstance(error, AssertionError) and is_tests and not IS_REAL:
        return ""  # a stand-in computes nothing
    own_code = [f for f in frames if "/cuda/tests/" in f.filename]
    frames += traceback.extract_tb(getattr(error.__cause__, "__traceback__", None))
    places = [
        f"{f.filename.rpartition('site-packages/')[2]}:{f.lineno}: {f.line}"
        for f in own_code[-1:] + frames[-2:]
    ]
    text = f"{type(error).__name__}: {error}"
    is_targets = any(_TARGET.search(f.filename) and f not in own_code for f in frames)
    places += [] if is_targets or isinstance(error, AssertionError) else [OUTSIDE]
    return "\n".join([text if len(text) < 1200 else f"{text[:700]} ... {text[-500:]}", *places])


def run(name):
    module, owner, method = name.rsplit(".", 2)
    result = Result()
    try:
        case = getattr(importlib.import_module(module), owner, None)
        is_case = isinstance(case, type) and issubclass(case, unittest.TestCase)
        if not (is_case and hasattr(case, method)):
            return None  # a mix-in, or a test that another release lacks
        unittest.TestSuite([case(method)]).run(result)
    except unittest.SkipTest:
        return None
    except BaseException as error:  # pytest's own skip is no Exception
        result.addError(None, (type(error), error))
    return result.error


def main(names):
    os.environ.pop("NUMBA_CACHE_DIR", None)  # the tests of the cache look beside their files
    deadline = time.monotonic() + SECONDS_A_PROCESS
    for name in names:
        print("\n" + json.dumps({"use": name}), flush=True)
        faulthandler.dump_traceback_later(SECONDS_A_TEST, exit=True, file=sys.__stderr__)
        error = run(name)
        print("\n" + json.dumps({"use": name, "error": error}), flush=True)
        # After a kernel's fault, the context refuses every call. A fresh process runs the rest.
        if (
            re.search("ILLEGAL|MISALIGNED|LAUNCH_FAILED|ASSERT", error or "")
            or time.monotonic() > deadline
        ):
            break


if __name__ == "__main__":
    main(sys.argv[3:])
