# SPDX-License-Identifier: LGPL-2.1-or-later
"""Holds the libraries against the baselines, which they may add to but not otherwise change.

Usage: test_abi.py check|update CPU-FAMILY (LIBRARY|GIR)...
"""

import functools
import sys
import tempfile
from pathlib import Path

import binary
import introspected
import mcp_tap
from mcp_tap import Skip, require, run

BASELINES = Path(__file__).resolve().parent / "baseline"


def find_baseline(cpu: str, built: Path) -> Path:
    name = built.name.partition(".")[0]
    return BASELINES / (f"{name}.txt" if built.suffix == ".gir" else f"{name}.{cpu}.abi")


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


def check_gir(built: Path, baseline: Path) -> None:
    current = set(introspected.describe(built).splitlines())
    broken = [line for line in baseline.read_text().splitlines() if line not in current]
    assert not broken, "removed or changed:\n" + "\n".join(broken)


def main(action: str, cpu: str, *files: str) -> int:
    cases = []
    for built in map(Path, files):
        baseline = find_baseline(cpu, built)
        kind, check = (
            (introspected, check_gir) if built.suffix == ".gir" else (binary, check_library)
        )
        if action == "update":
            baseline.write_text(kind.describe(built))
        cases.append((baseline.stem, functools.partial(check, built, baseline)))
    return mcp_tap.main(cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
