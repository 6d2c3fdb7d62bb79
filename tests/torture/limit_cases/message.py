# SPDX-License-Identifier: LGPL-2.1-or-later
"""The size and shape of one message. "reflect" builds JsonNodes and writes them back."""

import fcntl
import os

from .trial import MIB, STATELESS, case, colliding, dumps, pad

# The values of a call around its arguments' one member.
ENVELOPE = 8
MAX_VALUES = 500_000


def reflect(trial, arguments):
    session = trial.fixture()
    return session.attempt(session.call_with_text("reflect", arguments))


def echo(trial, size, unit):
    session = trial.fixture()
    return session.attempt(pad(session.call("echo", text="@"), size, unit))


@case(16 * MIB, "16777216")
def size(trial, n):
    return echo(trial, n, "x")


@case(16 * MIB, "16777216")
def escapes(trial, n):
    return echo(trial, n, r"\n\u0001\"\ud83d\ude00")


@case(16 * MIB)
def white_space(trial, n):
    return echo(trial, n, "x" * (n + 1))


@case(16 * MIB - 1000)
def long_number(trial, n):
    return reflect(trial, '{"a":0.%s}' % ("1" * n))


@case(16 * MIB - 1000)
def long_id(trial, n):
    session = trial.fixture()
    return session.attempt(session.call("sleep", "i" * n, ms=1))


@case(16 * MIB)
def small_pieces(trial, n):
    session = trial.fixture()
    pipe = session.program.process.stdin.fileno()
    line = pad(session.call("no_arguments", meta={"a": "@"}), n).encode()
    # A pipe of one page makes the server read each piece by itself.
    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
    for start in range(0, len(line), 1000):
        os.write(pipe, line[start : start + 1000])
    return session.attempt("")


@case(MIB)
def empty_lines(trial, n):
    session = trial.fixture()
    session.send("\n" * n)
    assert session.sync() == []


@case(128, "128")
def depth(trial, n):
    inner = max(n - 3, 1)
    return reflect(trial, '{"a":' + "[" * inner + "]" * inner + "}")


@case(1024, "1024")
def raised_depth(trial, n):
    session = trial.fixture("max-depth=1024")
    inner = max(n - 3, 1)
    nest = '{"a":' + "[" * inner + "]" * inner + "}"
    return session.attempt(session.call_with_text("typed", nest))


@case(4000)
def deep_values(trial, n):
    return reflect(trial, '{"a":[' + ",".join(["[" * 120 + "]" * 120] * n) + "]}")


@case(MAX_VALUES, "500000")
def values(trial, n):
    return reflect(trial, dumps({"a": [{}] * (n - ENVELOPE)}))


@case(MAX_VALUES, "500000")
def members(trial, n):
    return reflect(trial, dumps({"a": {f"{i * 7919:x}": 0 for i in range(n - ENVELOPE)}}))


@case(MAX_VALUES - ENVELOPE)
def duplicate_keys(trial, n):
    refusal = reflect(trial, "{" + ",".join(f'"k{i % 5000}":0' for i in range(n)) + "}")
    assert n <= 5000 or "given twice" in refusal, refusal


@case(256_000)
def colliding_keys(trial, n):
    refusal = reflect(trial, dumps(dict.fromkeys(colliding(n), 0)))
    assert n < 1000 or "same hash" in refusal, refusal


@case(3500)
def keys_that_collide_as_far_as_allowed(trial, n):
    return reflect(trial, dumps({"a": [dict.fromkeys(colliding(128), 0)] * n}))


@case(200_000)
def meta_members(trial, n):
    session = trial.fixture(revision=STATELESS)
    return session.attempt(session.call("describe", meta={f"k{i * 7919}": 0 for i in range(n)}))


@case(200_000)
def unasked_answers(trial, n):
    session = trial.fixture(revision=STATELESS)
    answers = {f"k{i * 7919}": {} for i in range(n)}
    return session.attempt(session.request("tools/call", name="ask", inputResponses=answers))


@case(1000, "1000")
def batch(trial, n):
    session = trial.fixture(revision="2025-03-26")
    reply = session.ask("[" + ",".join(session.call("sleep", ms=1) for _ in range(n)) + "]")
    if isinstance(reply, dict):
        return dumps(reply)
    assert len(reply) == n


@case(65536, "65536")
def uri_for_a_template(trial, n):
    session = trial.fixture()
    return session.attempt(session.request("resources/read", uri="test://users/a".ljust(n, "a")))
