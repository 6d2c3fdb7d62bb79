# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the driver measured, and the measures that are reported."""

import json
import math
import statistics
from pathlib import Path
from typing import NamedTuple

LIBRARY = "mcp-glib"
PROGRAM = "mcp-glib-server"
BINDING = "mcp-glib in Python"
OURS = [LIBRARY, PROGRAM, BINDING]
PEERS = ["Rust", "Go", "TypeScript", "Python"]
ERAS = ["stateless", "handshake"]


class Measure(NamedTuple):
    label: str
    scenario: str
    figure: str
    scale: float = 1
    more_is_better: bool = False


CPU = Measure("CPU for each call, 64 in flight (µs)", "small", "cpu", 1e6)
RATE = Measure("Calls a second, 64 in flight", "small", "rate", more_is_better=True)
P50 = Measure("One at a time, p50 (µs)", "small", "p50", 1e6)
P99 = Measure("One at a time, p99 (µs)", "small", "p99", 1e6)
LARGE = Measure("1 MiB echo (ms)", "1mib", "p50", 1e3)
HUGE = Measure("10 MiB echo (ms)", "10mib", "p50", 1e3)
HTTP_RATE = Measure("HTTP calls a second, 32 connections", "http", "rate", more_is_better=True)
HTTP_CPU = Measure("HTTP, CPU for each call (µs)", "http", "cpu", 1e6)
START = Measure("Start to first reply (ms)", "start", "seconds", 1e3)
MEMORY = Measure("Peak memory with small calls (MB)", "small", "memory", 1e-6)
COMPARED = [CPU, RATE, P50, P99, LARGE, HUGE, HTTP_RATE, HTTP_CPU, START, MEMORY]

IDLE = Measure("CPU for each call (µs)", "idle", "cpu", 1e6)
PENDING = Measure("The same with 10,000 calls pending (µs)", "pending", "cpu", 1e6)


def format_number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


class Samples:
    def __init__(self, path: Path) -> None:
        self.values: dict[tuple[str, str, str, str], list[float]] = {}
        self.failures: dict[tuple[str, str, str], str] = {}

        for line in path.read_text(encoding="utf-8").splitlines():
            record = json.loads(line)
            subject = (record["name"], record["era"], record["scenario"])
            if "error" in record:
                self.failures[subject] = record["error"]
            else:
                self.values.setdefault((*subject, record["figure"]), []).append(record["value"])

    def names(self) -> list[str]:
        """The servers that are compared: ours, the official SDKs, then any others."""
        found = [key[0] for key in [*self.values, *self.failures] if key[2] == CPU.scenario]
        return [name for name in dict.fromkeys(OURS + PEERS + found) if name in found]

    def failed(self, name: str, era: str, measure: Measure) -> bool:
        return (name, era, measure.scenario) in self.failures

    def median(self, name: str, era: str, measure: Measure) -> float:
        """In the unit of the label. NaN if it was not measured, or failed in any round."""
        values = self.values.get((name, era, measure.scenario, measure.figure))
        if values is None or self.failed(name, era, measure):
            return math.nan
        return statistics.median(values) * measure.scale

    def lead(self, name: str, other: str, era: str, measure: Measure) -> float:
        """How many times better name is than other."""
        ratio = self.median(name, era, measure) / self.median(other, era, measure)
        return ratio if measure.more_is_better else 1 / ratio
