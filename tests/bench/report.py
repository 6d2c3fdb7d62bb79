# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns the driver's samples into Markdown tables and a chart, and probes the same servers.

Exits 1 if one of our own servers failed. A missed target is only reported.
"""

import argparse
import json
import math
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chart
import targets
from samples import COMPARED, ERAS, LIBRARY, OURS, Measure, Samples, format_number

BEGIN = "<!-- Written by build-aux/bench --write -->"
END = "<!-- End of what build-aux/bench writes -->"
CHART = "images/performance.svg"
REVISIONS = {"stateless": "2026-07-28", "handshake": "2025-11-25"}
VERDICTS = {"passed": "ok", "fault": "**fault**"}


def table(header: list[str], rows: Iterable[list[str]], rule: str = "---") -> str:
    lines = [header, ["---"] + [rule] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def bullets(items: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {subject}: {' '.join(text.split())}" for subject, text in items)


def describe_run(samples: Samples) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    rounds = max(map(len, samples.values.values()), default=0)
    return (
        f"Medians of {rounds} rounds on {len(os.sched_getaffinity(0))} cores "
        f"({model[1] if model else os.uname().machine}). "
        "In brackets: how many times better mcp-glib is."
    )


def compare(samples: Samples, era: str) -> str:
    def cell(name: str, measure: Measure) -> str:
        value = samples.median(name, era, measure)
        lead = samples.lead(LIBRARY, name, era, measure)
        if math.isnan(value):
            return "failed" if samples.failed(name, era, measure) else ""
        shown = name != LIBRARY and not math.isnan(lead)
        return format_number(value) + (f" ({format_number(lead)}×)" if shown else "")

    names = samples.names()
    rows = [[measure.label] + [cell(name, measure) for name in names] for measure in COMPARED]
    return table(["", *names], [row for row in rows if any(row[1:])], "---:")


def probe(cli: str, command: str) -> dict[str, tuple[str, str]]:
    """The verdict and the detail of each check."""
    argv = [cli, "probe", "--json", "sleep", "ms=1000", "--", *shlex.split(command)]
    done = subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    try:
        checks = json.loads(done.stdout)["checks"]
    except (ValueError, KeyError):
        return {"start": ("fault", done.stderr[-300:])}
    return {check["check"]: (check["verdict"], check["detail"]) for check in checks}


def report_probes(cli: str, commands: dict[str, str]) -> Iterator[str]:
    print("Probing", file=sys.stderr)
    with ThreadPoolExecutor(len(commands)) as pool:
        found = pool.map(lambda command: probe(cli, command), commands.values())
        results = dict(zip(commands, found, strict=True))

    def row(check: str) -> list[str]:
        verdicts = [result.get(check, ("", ""))[0] for result in results.values()]
        return [f"`{check}`"] + [VERDICTS.get(verdict, verdict) for verdict in verdicts]

    checks = dict.fromkeys(check for result in results.values() for check in result)
    yield "### Hangs and lost replies"
    yield "From [`mcp-glib probe sleep ms=1000`](cli.md#probe):"
    yield table(["", *results], map(row, checks))
    yield bullets(
        (f"{name}, `{check}`", detail)
        for name, result in results.items()
        for check, (verdict, detail) in result.items()
        if verdict == "fault"
    )


def report(samples: Samples, missing: dict[str, str]) -> Iterator[str]:
    yield describe_run(samples)
    yield bullets((f"{name} was not measured", why) for name, why in missing.items())
    for era in ERAS:
        yield f"### The {era} era ({REVISIONS[era]})"
        yield compare(samples, era)
        yield bullets(
            (f"{name} failed in `{scenario}`", why)
            for (name, its_era, scenario), why in samples.failures.items()
            if its_era == era
        )


def write_docs(docs: Path, samples: Samples, text: str) -> None:
    page = docs / "performance.md"
    old = page.read_text(encoding="utf-8")
    image = f"![Bars of calls a second and of latency, in the stateless era]({CHART})"
    new = f"{old[: old.index(BEGIN)]}{BEGIN}\n\n{image}\n\n{text}\n\n{old[old.index(END) :]}"

    (docs / CHART).write_text(chart.draw(samples), encoding="utf-8")
    page.write_text(new, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--cli", default="mcp-glib", help="the program that probes")
    parser.add_argument("--probe", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--missing", action="append", default=[], metavar="NAME=REASON")
    parser.add_argument("--work", type=Path, metavar="FILE", help="what work.py has printed")
    parser.add_argument("--write", type=Path, metavar="DOCS", help="update the page and its chart")
    options = parser.parse_args()

    samples = Samples(options.samples)
    blocks = list(report(samples, dict(item.split("=", 1) for item in options.missing)))
    if options.work:
        blocks += ["### Real work", options.work.read_text(encoding="utf-8").strip()]
    if options.probe:
        blocks += report_probes(options.cli, dict(item.split("=", 1) for item in options.probe))

    text = "\n\n".join(filter(None, blocks))
    print(text)
    print("\n" + table(["Target", "Measured", ""], targets.judge_all(samples)))
    if options.write is not None:
        write_docs(options.write, samples, text)
    return int(any(name in OURS for name, _, _ in samples.failures))


if __name__ == "__main__":
    sys.exit(main())
