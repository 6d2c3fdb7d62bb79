#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: count-tests.py MESON_LOGS EXIT_STATUS

Prints "N passed, N failed, N skipped". Meson counts test programs; this counts the cases in them.
Each sanitizer report is a failure, and so is a run that had no tests or broke off. A check that a
test had to leave out is a skip.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_RESULT = re.compile(r"^(ok|not ok) \d+(.*)$", re.MULTILINE)
SKIPPED_CHECK = re.compile(r"^# Skipped check: ", re.MULTILINE)
OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}


def count_program(result: str, output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for verdict, rest in TAP_RESULT.findall(output):
        if re.search(r"# (SKIP|TODO)", rest, re.IGNORECASE):
            counts["skipped"] += 1
        else:
            counts["passed" if verdict == "ok" else "failed"] += 1

    # A program that crashed or hung has no line for the case that did it.
    outcome = OUTCOMES.get(result, "failed")
    if not counts or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1

    counts["skipped"] += len(SKIPPED_CHECK.findall(output))
    return counts


def count_run(logs: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    # The name includes that of the test setup.
    for line in b"".join(map(Path.read_bytes, logs.glob("testlog*.json"))).splitlines():
        program = json.loads(line)
        counts += count_program(program["result"], program["stdout"] or "")

    if not counts:
        print(f"No test ran in {logs.parent}")
        counts["failed"] += 1

    for report in sorted(logs.glob("sanitizer.*")):
        text = report.read_text(errors="replace")
        # A process that is killed during its leak check leaves a note, not a report.
        if re.search(r"^SUMMARY: |ERROR: |runtime error", text, re.MULTILINE):
            print(f"{report}:\n{text}")
            counts["failed"] += 1
    return counts


def main(logs: str, status: str) -> int:
    counts = count_run(Path(logs))
    failed = max(counts["failed"], int(status != "0"))
    print(f"{counts['passed']} passed, {failed} failed, {counts['skipped']} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
