# SPDX-License-Identifier: LGPL-2.1-or-later
"""The project's targets for speed, each judged against the samples."""

import math
from collections.abc import Iterator

import samples as s
from samples import BINDING, ERAS, LIBRARY, PEERS, PROGRAM, Measure, Samples, format_number


def judge(target: str, values: list[float], unit: str, met: bool) -> list[str]:
    """A row of the table. There is one value for each era, or one for the stateless era."""
    if any(math.isnan(value) for value in values):
        return [target, "", "not measured"]
    measured = ", ".join(format_number(value) + unit for value in values)
    return [target, measured, "met" if met else "**missed**"]


def at_most(target: str, limit: float, values: list[float], unit: str = "×") -> list[str]:
    return judge(f"{target}: at most {limit}{unit}", values, unit, max(values) <= limit)


def judge_all(samples: Samples) -> Iterator[list[str]]:
    def ahead(
        measure: Measure, factor: int, peers: list[str], eras: list[str] = ERAS, name: str = LIBRARY
    ) -> list[str]:
        def least_lead(era: str) -> float:
            leads = [samples.lead(name, peer, era, measure) for peer in peers]
            return math.nan if any(map(math.isnan, leads)) else min(leads)

        values = [least_lead(era) for era in eras]
        subject = measure.label.split(" (")[0] + ("" if name == LIBRARY else f", {name}")
        margin = "ahead of" if factor == 1 else f"{factor}× better than"
        whom = "every peer" if peers == PEERS else " and ".join(peers)
        return judge(f"{subject}: {margin} {whom}", values, "×", min(values) > factor)

    def stateless(name: str, measure: Measure) -> float:
        return samples.median(name, "stateless", measure)

    yield ahead(s.CPU, 8, ["TypeScript"])
    yield ahead(s.CPU, 40, ["Go"])
    yield ahead(s.CPU, 3, ["Rust"])
    yield ahead(s.RATE, 5, ["TypeScript"])
    yield ahead(s.RATE, 1, PEERS)
    yield at_most(
        f"CPU of {PROGRAM} with its log, to the example's",
        1.5,
        [samples.lead(LIBRARY, PROGRAM, era, s.CPU) for era in ERAS],
    )
    yield ahead(s.P50, 1, PEERS)
    yield ahead(s.P99, 1, PEERS)
    yield ahead(s.LARGE, 2, PEERS, ["stateless"])
    yield at_most(
        "10 MiB, to 1 MiB", 12, [stateless(LIBRARY, s.HUGE) / stateless(LIBRARY, s.LARGE)]
    )
    yield ahead(s.HTTP_RATE, 5, ["TypeScript", "Go"], ["stateless"])
    yield ahead(s.HTTP_RATE, 1, ["Rust"], ["stateless"])
    yield ahead(s.START, 1, PEERS)
    yield ahead(s.MEMORY, 1, PEERS)
    yield at_most("Peak memory", 7, [samples.median(LIBRARY, era, s.MEMORY) for era in ERAS], " MB")
    yield at_most(
        "CPU with 10,000 calls pending, to none",
        1.5,
        [stateless(LIBRARY, s.PENDING) / stateless(LIBRARY, s.IDLE)],
    )
    yield at_most(
        "CPU with 10,000 tools, to one",
        1.5,
        [stateless("10,000 tools", s.IDLE) / stateless("1 tool", s.IDLE)],
    )
    yield ahead(s.CPU, 10, ["Python"], name=BINDING)
    yield ahead(s.RATE, 10, ["Python"], name=BINDING)
