# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: run.py MODULE[.CLASS[.TEST]]…

Runs unittest cases and reports them as TAP.
"""

import importlib.util
import os
import sys
import unittest
from collections.abc import Iterator


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from flatten(test)
        else:
            yield test


def main() -> int:
    out = sys.stdout  # a test may create a server, which diverts sys.stdout

    # Without PyGObject, the folder of the override passes for a package named gi.
    package = importlib.util.find_spec("gi")
    if package is None or package.origin is None:
        if os.environ.get("CI") == "true":
            sys.exit("PyGObject is missing")
        print("1..0 # SKIP PyGObject is missing")
        return 0

    tests = list(flatten(unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:])))
    status = 0
    print(f"1..{len(tests)}", file=out, flush=True)

    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        for _, trace in result.errors + result.failures:
            print(*(f"# {line}" for line in trace.splitlines()), sep="\n", file=out)
            status = 1
        verdict = "ok" if result.wasSuccessful() else "not ok"
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
        print(f"{verdict} {number} {test.id()}{skip}", file=out, flush=True)

    return status


sys.exit(main())
