# SPDX-License-Identifier: LGPL-2.1-or-later
"""How much one client may have going at once."""

import random

from .trial import MIB, STATELESS, case, colliding, dumps, find_refusal, pad

WORK = "tests/integration/state/work.so"


def hold_and_cancel(session, ids, order, tool="hold"):
    session.send(*(session.call(tool, each) for each in ids))
    refusal = find_refusal(session.sync())
    session.cancel(order)
    assert session.sync() == []
    return refusal


@case(20_000, "20000")
def pending(trial, n):
    ids = [i << 32 for i in range(1, n + 1)]
    return hold_and_cancel(trial.fixture(), ids, random.Random(1).sample(ids, n))


@case(20_000, "20000")
def pending_with_colliding_ids(trial, n):
    ids = colliding(n)
    return hold_and_cancel(trial.fixture(), ids, reversed(ids))


@case(20_000, "20000")
def queued(trial, n):
    ids = range(-64 - n, 0)
    session = trial.fixture("max-pending=30000")
    return hold_and_cancel(session, ids, reversed(ids), "work_until_cancelled")


@case(20_000)
def queued_for_workers(trial, n):
    session = trial.fixture()
    return session.attempt(*(session.call("work") for _ in range(n)))


@case(20_000)
def deadlines_in_reverse(trial, n):
    session = trial.fixture()
    session.send(*(session.call("hold", timeout=0.1 + (n - i) / 1e5) for i in range(n)))
    assert all(session.receive()["result"]["isError"] for _ in range(n))


@case(20_000)
def pending_at_the_end_of_input(trial, n):
    session = trial.fixture()
    session.send(*(session.call("hold") for _ in range(n)))
    assert session.program.finish().count("\n") == n


@case(16, "bytes")
def pending_bytes(trial, n):
    session = trial.fixture(f"max-message-size={MIB}")
    session.send(*(pad(session.call("hold", meta={"a": "@"}), MIB) for _ in range(n)))
    return find_refusal(session.sync())


@case(16, "16")
def input_rounds(trial, n):
    session = trial.fixture()
    message = session.ask(session.call("ask_in_turn", rounds=n))
    while "method" in message:
        answer = {"jsonrpc": "2.0", "id": message["id"], "result": {"action": "decline"}}
        message = session.ask(dumps(answer))
    return find_refusal([message])


@case(20_000)
def open_questions(trial, n):
    session = trial.fixture()
    session.send(*(session.call("ask") for _ in range(n)))
    ids = [session.receive()["id"] for _ in range(n)]
    answer = {"jsonrpc": "2.0", "result": {"action": "decline"}}
    return session.attempt(*(dumps({**answer, "id": each}) for each in reversed(ids)))


@case(1000, "1000")
def subscriptions(trial, n):
    session = trial.fixture()
    uris = [f"test://users/{'a' * 4000}{name}" for name in colliding(n)]
    return session.attempt(*(session.request("resources/subscribe", uri=uri) for uri in uris))


@case(8192, "8192")
def uri_to_subscribe_to(trial, n):
    session = trial.fixture()
    uri = "test://users/a".ljust(n, "a")
    return session.attempt(session.request("resources/subscribe", uri=uri))


def listen(session, uris):
    return session.request("subscriptions/listen", notifications={"resourceSubscriptions": uris})


@case(1000, "1000")
def subscriptions_of_a_stream(trial, n):
    session = trial.fixture(revision=STATELESS)
    return session.attempt(listen(session, [f"test://users/{name}" for name in colliding(n)]))


@case(19_000)
def updates_among_streams(trial, n):
    session = trial.fixture(revision=STATELESS)
    uris = [f"test://users/{i}" for i in range(n)]
    assert session.attempt(*(listen(session, [uri]) for uri in uris)) is None
    for uri in uris[::4]:
        session.send(session.call("touch", uri=uri))
        assert find_refusal([session.receive(), session.receive()]) is None


@case(50_000)
def pages_of_a_listing(trial, n):
    session = trial.fixture("page-size=50", revision=STATELESS)
    session.ask(session.call("add", kind="tools", count=n))
    page = session.ask(session.request("tools/list"))["result"]
    while "nextCursor" in page:
        page = session.ask(session.request("tools/list", cursor=page["nextCursor"]))["result"]


@case(1000, "nextCursor")
def page_size(trial, n):
    session = trial.fixture()
    present = len(session.ask(session.request("prompts/list"))["result"]["prompts"])
    session.ask(session.call("add", kind="prompts", count=n - present))
    page = session.ask(session.request("prompts/list"))["result"]
    return dumps(list(page)) if len(page["prompts"]) < n else None


def serve_work(trial, **options):
    manifest = {"module": str(trial.build / WORK), "max_concurrency": 30_000}
    return trial.serve(manifest, **options)


@case(1000, "1000")
def tasks(trial, n):
    session = serve_work(trial, revision=STATELESS)
    return session.attempt(*(session.call("work", task="always", ms=1e6) for _ in range(n)))


@case(255, "255")
def idempotency_key(trial, n):
    session = serve_work(trial)
    return session.attempt(session.call("work", meta={"mcp-glib/idempotencyKey": "k" * n}))


@case(19_000)
def repeats_of_one_key(trial, n):
    session = serve_work(trial)
    ids = range(-n, 0)
    session.send(*(session.call("work", each, idempotency_key="k", ms=1e6) for each in ids))
    session.cancel(reversed(ids))
    assert session.sync() == []


@case(128, "128 MiB")
def memory_store(trial, n):
    """New keys may fill half of it, so that the calls under way can store their results."""
    session = trial.fixture()
    for i in range(n):
        key = {"mcp-glib/idempotencyKey": f"k{i}"}
        if refusal := session.attempt(session.call("big", meta=key, bytes=MIB)):
            return refusal


@case(100, "retry_after_seconds")
def rate_burst(trial, n):
    session = trial.fixture("rate-limit=0.001", "rate-burst=100")
    return session.attempt(*(session.call("echo", text="") for _ in range(n)))
