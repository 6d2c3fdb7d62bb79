#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Mix calls, cancels, deadlines, slow reading, killed children and reloads, then end the session.

Every request has to get exactly one answer, and no process may be left.
"""

import argparse
import contextlib
import os
import random
import signal

from rig import Rig


def echo(rig, prefix=""):
    size = 100_000 if rig.rng.random() < 0.002 else rig.rng.randrange(20)
    text = f'{rig.last_id} "é\n' + "x" * size
    rig.call(f"{prefix}echo", {"text": text}, text)


def sleep(rig):
    tool = rig.rng.choice(["sleep", "far_sleep", "apart_sleep"])
    rig.call(tool, {"ms": rig.rng.choice([0, 1, 20, 290, 310, 600_000])})


def work(rig):
    arguments = {"hold_ms": rig.rng.choice([0, 0, 2, 15]), "limit": rig.rng.choice([0.01, 0.5])}
    if rig.rng.random() < 0.2:
        arguments["fail"] = rig.rng.choice(["denied", "protocol", "timeout"])
    rig.call("work_on_thread", arguments)


def repeat(rig):
    key = rig.rng.randrange(50)
    rig.call("work", {"idempotency_key": f"k{key}", "ms": key * 5, "limit": 0.2})


def command(rig):
    line = rig.rng.choice(
        [
            "echo hi",
            "yes | head -c 1000000",
            f"sleep {rig.marker} | cat",
            f"trap '' TERM; sleep {rig.marker}",
            f"sleep {rig.marker} &",
        ]
    )
    rig.call("run_command", {"command": line, "timeout_seconds": 0.3})


def blunder(rig):
    rig.call(rig.rng.choice(["echo", "far_echo", "unheard-of"]), {"text": [None]})


def cancel(rig):
    rig.cancel(rig.last_id - rig.rng.randrange(30))


def stop_reading(rig):
    rig.reading = False
    for _ in range(rig.rng.randrange(20)):
        rig.call("echo", {"text": "y" * 50_000}, "y" * 50_000)
    rig.run_for(0.1)
    rig.reading = True


def kill_child(rig):
    servers = [pid for pid, text in rig.children() if b"-server\0" in text]
    if servers:
        with contextlib.suppress(ProcessLookupError):
            os.kill(rig.rng.choice(servers), signal.SIGKILL)


def reload(rig):
    name = rig.rng.choice(list(rig.manifests))
    action = rig.rng.random()
    if action < 0.15:
        (rig.plugins / f"{name}.json").unlink(missing_ok=True)
    else:
        rig.write_manifest(name, "{ broken" if action < 0.3 else None)


ACTIONS = {
    echo: 5000,
    lambda rig: echo(rig, "far_"): 1000,
    lambda rig: echo(rig, "apart_"): 1000,
    sleep: 1000,
    work: 400,
    repeat: 100,
    blunder: 200,
    cancel: 800,
    command: 10,
    Rig.ping: 20,
    stop_reading: 2,
    kill_child: 2,
    reload: 4,
}


def end_of_input(rig):
    rig.wait(lambda: not rig.unsent, "the server took its input")
    rig.close_input()
    return 0


def terminate(rig):
    rig.ping()
    rig.process.send_signal(rig.rng.choice([signal.SIGTERM, signal.SIGINT]))
    return 0


def walk_away(rig):
    rig.close_output()
    rig.unsent.clear()
    rig.owed.clear()
    return 0


def kill(rig):
    walk_away(rig)
    rig.process.kill()
    return None


ENDINGS = [end_of_input, terminate, walk_away, kill]


def run_session(build, rng, n_requests, ending):
    flags = rng.choice(
        [[], ["--max-backlog", "20000"], ["--max-pending", "100", "--max-queued", "9"]]
    )
    with Rig(build, rng, flags) as rig:
        while rig.last_id < n_requests:
            for action in rng.choices(list(ACTIONS), list(ACTIONS.values()), k=50):
                action(rig)
            rig.wait(lambda: len(rig.unsent) < 65536, "the server took its input")
            rig.pump(0)

        expected_status = ending(rig)
        rig.wait(lambda: rig.ended and rig.process.poll() is not None, "the server exited")
        assert expected_status in (None, rig.process.returncode), rig.process.returncode
        unanswered = rig.owed.keys() - rig.cancelled.keys()
        assert not unanswered, f"no answer to {sorted(unanswered)[:20]}"
        rig.check_nothing_left()
        return rig.last_id, rig.n_answers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="the build directory")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sessions", type=int, default=4)
    parser.add_argument("--requests", type=int, default=5000, help="in each session")
    options = parser.parse_args()

    print(f"1..{options.sessions}", flush=True)
    for index in range(options.sessions):
        seed = options.seed + index
        ending = ENDINGS[seed % len(ENDINGS)]
        sent, answered = run_session(
            os.path.abspath(options.build), random.Random(seed), options.requests, ending
        )
        print(f"# {sent} requests, {answered} answers")
        print(f"ok {index + 1} seed {seed}, {ending.__name__}", flush=True)


if __name__ == "__main__":
    main()
