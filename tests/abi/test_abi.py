# SPDX-License-Identifier: LGPL-2.1-or-later
"""Holds the libraries against the baselines, which they may add to but not otherwise change.

Usage: test_abi.py check|update CPU-FAMILY (LIBRARY|GIR|STUBS.pyi|INDEX.js)...
"""

import functools
import sys
import tempfile
from pathlib import Path

import binary
import gjs_module
import introspected
import mcp_tap
import python_stubs
from mcp_tap import Skip, require, run

BASELINES = Path(__file__).resolve().parent / "baseline"
# What is described in lines, by its suffix, with the name of its baseline.
LISTED = {
    ".gir": (introspected, "{name}.txt"),
    ".pyi": (python_stubs, "python.txt"),
    ".js": (gjs_module, "gjs.txt"),
}


def check_library(built: Path, baseline: Path) -> None:
    if not baseline.exists():
        raise Skip(f"this architecture has no baseline, {baseline.name}")
    require("abidiff")
    if ".debug_info" not in run("readelf", "--sections", "--wide", built):
        raise Skip("the build has no debug information")

    with tempfile.NamedTemporaryFile("w", suffix=".abi") as current:
        current.write(binary.describe(built))
        current.flush()
        run("abidiff", "--no-default-suppression", "--no-added-syms", baseline, current.name)


def check_lines(built: Path, baseline: Path) -> None:
    kind, _ = LISTED[built.suffix]
    current = set(kind.describe(built).splitlines())
    broken = [line for line in baseline.read_text().splitlines() if line not in current]
    assert not broken, "removed or changed:\n" + "\n".join(broken)


def main(action: str, cpu: str, *files: str) -> int:
    cases = []
    for built in map(Path, files):
        kind, pattern = LISTED.get(built.suffix, (binary, "{name}.{cpu}.abi"))
        baseline = BASELINES / pattern.format(name=built.name.partition(".")[0], cpu=cpu)
        check = check_library if kind is binary else check_lines
        if action == "update":
            baseline.write_text(kind.describe(built))
        cases.append((baseline.stem, functools.partial(check, built, baseline)))
    return mcp_tap.main(cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
