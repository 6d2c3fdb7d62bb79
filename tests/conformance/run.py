#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Run the official conformance runner on one of our fixtures, and report in TAP.

Usage: run.py server|client REVISION FIXTURE [SCENARIO...]

The runner's own exit status ignores warnings, unscored scenarios and scenarios in which no check
ran, so each scenario is judged here from the checks that it saved. baseline.toml lists the
scenarios that are excused or left out, and why.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNNER = [str(HERE.parent / "tools" / "run"), "conformance"]
SKIPPED_TEST = 77
STOP_SECONDS = 30


def list_scenarios(side: str, revision: str) -> list[str]:
    """Return the scenarios of a revision, scored or not."""
    command = [*RUNNER, "list", "--requirements", revision]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if listing.returncode == SKIPPED_TEST:
        print("1..0 # SKIP the conformance runner is not installed")
        sys.exit(0)
    listing.check_returncode()

    scored = next(p for p in listing.stdout.split("\n\n") if p.startswith(side.title()))
    unscored = re.findall(rf"- (\S+) \[{side}\]", listing.stdout)
    return [*re.findall(r"- (\S+)", scored), *unscored]


def run_runner(arguments: list[str], results: Path) -> None:
    """Run the runner, with its report going to our log."""
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    command = [*RUNNER, *arguments, "--output-dir", str(results)]
    subprocess.run(command, stdout=sys.stderr, env=environment, check=False)


@contextmanager
def serve(fixture: str) -> Iterator[str]:
    """Give the URL of a running server fixture, which must then stop cleanly."""
    with subprocess.Popen([fixture, "--http", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
            server.terminate()
            if server.wait(STOP_SECONDS) != 0:
                sys.exit(f"{fixture} ended with status {server.returncode}")
        finally:
            server.kill()


def run_each(arguments: list[str], revision: str, scenarios: list[str], results: Path) -> None:
    """Run scenarios one after another, since some of them measure time."""
    for scenario in scenarios:
        choice = ["--scenario", scenario, "--spec-version", revision, "--force"]
        run_runner([*arguments, *choice], results)


def find_problems(side: str, scenario: str, results: Path) -> list[str]:
    """Return what keeps a scenario from passing."""
    prefix = "server-" if side == "server" else ""
    saved = list(results.glob(f"{prefix}{scenario}-????-??-??T*/checks.json"))
    if len(saved) != 1:
        return ["it did not run"]

    checks = json.loads(saved[0].read_text(encoding="utf-8"))
    problems = [
        f"{check['status']} {check['id']}: {check.get('errorMessage') or check['description']}"
        for check in checks
        if check["status"] in ("FAILURE", "WARNING")
    ]
    if not problems and all(check["status"] != "SUCCESS" for check in checks):
        problems.append("no check ran")
    return problems


def judge(number: int, scenario: str, problems: list[str], excuse: dict[str, str] | None) -> bool:
    """Print one result. An excuse covers one problem, and fails once that is gone."""
    if excuse is not None:
        if problems and all(excuse["problem"] in problem for problem in problems):
            print(f"ok {number} {scenario} # SKIP {excuse['reason']}")
            return True
        problems = problems or ["it passes, so take it out of baseline.toml"]

    print(f"{'not ok' if problems else 'ok'} {number} {scenario}")
    for line in "\n".join(problems).splitlines():
        print(f"# {line}")
    return not problems


def main(side: str, revision: str, fixture: str, *chosen: str) -> int:
    """Run one side of one revision, or only the chosen scenarios."""
    baseline = tomllib.loads((HERE / "baseline.toml").read_text(encoding="utf-8"))[side]
    listed = list_scenarios(side, revision)
    if len(listed) != baseline["scenarios"][revision]:
        sys.exit(f"The runner lists {len(listed)} scenarios, which is not what baseline.toml says")

    left_out = baseline.get("left_out", {})
    scenarios = list(chosen) or [s for s in listed if not any(fnmatch(s, p) for p in left_out)]

    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder)
        if side == "client":
            run_each([side, "--command", shlex.quote(fixture)], revision, scenarios, results)
        else:
            with serve(fixture) as url:
                if chosen:
                    run_each([side, "--url", url], revision, scenarios, results)
                else:
                    run_runner([side, "--url", url, "--requirements", revision], results)

        print(f"1..{len(scenarios)}")
        excused = baseline.get("excused", {})
        verdicts = [
            judge(number, scenario, find_problems(side, scenario, results), excused.get(scenario))
            for number, scenario in enumerate(scenarios, 1)
        ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
