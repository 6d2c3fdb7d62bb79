#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Ping one server among slow calls for a long time: none may be late, and nothing may grow."""

import argparse
import os
import random
import statistics
import time
from pathlib import Path

from rig import Rig

# glibc gives each thread an arena, and how far each has grown varies this much.
MEMORY_SLACK_KIB = 2048
# Threads that a pool keeps for a while after their work.
THREAD_SLACK = 2


def measure(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = {key: value.split() for key, value in (line.split(":", 1) for line in lines)}
    return {
        "memory_kib": int(status["VmRSS"][0]),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": int(status["Threads"][0]),
    }


def start_slow_calls(rig, seconds):
    for _ in range(20):
        for prefix in ("", "far_", "apart_"):
            rig.call(f"{prefix}sleep", {"ms": rig.rng.uniform(0, seconds * 1000)})
            rig.call(f"{prefix}echo", {"text": "soak"}, "soak")
    for _ in range(4):
        rig.call("work_on_thread", {"hold_ms": int(seconds * 1000), "limit": seconds / 2})
        rig.cancel(rig.call("work", {"ms": 600_000}))
    rig.call("work", {"idempotency_key": f"k{rig.last_id % 10}", "ms": 1})
    rig.call("run_command", {"command": f"sleep {rig.marker} | cat", "timeout_seconds": seconds})
    rig.call("run_command", {"command": "seq 1000"})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="the build directory")
    parser.add_argument("--pings", type=int, default=12)
    parser.add_argument("--interval", type=float, default=0.5, help="seconds between pings")
    parser.add_argument("--late", type=float, default=10, help="seconds that make a ping late")
    parser.add_argument("--ignore-memory", action="store_true", help="for a sanitizer's quarantine")
    options = parser.parse_args()
    delays = []
    samples = []

    with Rig(os.path.abspath(options.build), random.Random(1)) as rig:
        start = time.monotonic()
        for index in range(options.pings):
            start_slow_calls(rig, options.interval / 2)
            rig.run_for(options.interval / 5)
            sent = time.monotonic()
            rig.ping()
            delays.append(time.monotonic() - sent)
            rig.settle()
            rig.run_for(start + (index + 1) * options.interval - time.monotonic())
            samples.append(measure(rig.process.pid))

        rig.close_input()
        rig.wait(lambda: rig.process.poll() is not None, "the server exited")
        assert rig.process.returncode == 0
        rig.check_nothing_left()

    print("1..4")
    print(f"# {rig.n_answers} answers in {(time.monotonic() - start) / 60:.1f} minutes")
    print(f"# pings: median {statistics.median(delays):.4f} s, slowest {max(delays):.4f} s")
    print("ok" if max(delays) < options.late else "not ok", "1 no ping is late")

    # The first quarter warms up. A leak lifts the lowest point; work in progress does not.
    quarter = len(samples) // 4
    slacks = {"memory_kib": MEMORY_SLACK_KIB, "descriptors": 0, "threads": THREAD_SLACK}
    for number, (name, slack) in enumerate(slacks.items(), 2):
        early = max(sample[name] for sample in samples[quarter : 2 * quarter])
        late = min(sample[name] for sample in samples[-quarter:])
        flat = late <= early + slack or (name == "memory_kib" and options.ignore_memory)
        print(f"# {name}: at most {early} in the second quarter, at least {late} in the last")
        print("ok" if flat else "not ok", f"{number} {name} stay flat")


if __name__ == "__main__":
    main()
