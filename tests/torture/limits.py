#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Take the programs to each limit, with the worst input that we know, and just past it.

At the limit the input is accepted; past it, it is refused in words that name the limit. Neither
may cost much more CPU time for each unit than a sixteenth of the input does. The printed growth is
that ratio: 1 is linear, and 16 is quadratic.
"""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

import limit_cases
from limit_cases.trial import CASES, Trial

FRACTION = 16
# Wide enough for caches, logarithms and a busy machine.
MAX_GROWTH = 5
NOISE_SECONDS = 0.3


def measure(build, case, size):
    """Return the CPU time of the programs, and their refusal if there was one."""
    with Trial(build) as trial:
        refusal = case.run(trial, size)
    return trial.cpu_seconds, refusal


def check(build, case):
    idle, _ = measure(build, case, 1)
    small, _ = measure(build, case, max(case.size // FRACTION, 1))
    full, refusal = measure(build, case, case.size)
    assert refusal is None, f"refused at {case.size}: {refusal[:300]}"

    report = f"{case.size}: {full:.3f} s"
    if small > 1.5 * idle:
        report += f", growth {(full - idle) / (small - idle) / FRACTION:.1f}"
    bound = MAX_GROWTH * FRACTION * small + NOISE_SECONDS
    assert full < bound, f"{report}, but a sixteenth takes {small:.3f} s"

    if case.refusal is not None:
        past, refusal = measure(build, case, case.size + 1)
        assert refusal is not None, f"accepted at {case.size + 1}"
        assert case.refusal in refusal, f"the refusal lacks “{case.refusal}”: {refusal[:300]}"
        assert past < bound, f"{report}, but refusing takes {past:.3f} s"
        report += f"; one more is refused in {past:.3f} s"
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("words", nargs="*", help="run the cases whose names contain one")
    options = parser.parse_args()

    for module in pkgutil.iter_modules(limit_cases.__path__):
        importlib.import_module(f"limit_cases.{module.name}")
    build = options.build.resolve()
    cases = [case for case in CASES if any(word in case.name for word in options.words or [""])]
    status = 0

    print(f"1..{len(cases)}", flush=True)
    for number, case in enumerate(cases, 1):
        try:
            if case.needs is None or (build / case.needs).exists():
                print(f"ok {number} {case.name} ({check(build, case)})", flush=True)
            else:
                print(f"ok {number} {case.name} # SKIP {case.needs} is not built", flush=True)
        except Exception as error:
            print(f"not ok {number} {case.name}\n# {error!r}", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
