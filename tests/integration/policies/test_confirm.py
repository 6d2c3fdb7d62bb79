# SPDX-License-Identifier: LGPL-2.1-or-later
"""A manifest's "confirm"."""

import json
import os
import sys

from mcp_tap import collect_with_folders, main
from mcp_wire import HANDSHAKE, STATELESS, failure_of, serve, value_of

SERVER = os.path.abspath(sys.argv[1])
CAN_ASK = {"elicitation": {"form": {}}}
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}
TOOLS = {
    "make_file": {"description": "Makes", "inputSchema": SCHEMA, "argv": ["touch", "{name}"]},
    "look": {"description": "Looks", "argv": ["true"]},
}


def start(folder, action, *flags, more=None, **options):
    manifest = {"module": "exec", "prefix": "x_", "confirm": ["make_*"], "tools": TOOLS}
    manifest |= {"settings": {"cwd": str(folder)}, **(more or {})}
    answers = {"elicitation/create": {"action": action, "content": {}}}
    options = {"capabilities": CAN_ASK, "answers": answers, **options}
    return serve(SERVER, folder, {"a": manifest}, *flags, **options)


def questions(client):
    return [params["message"] for method, params in client.heard if method == "elicitation/create"]


def test_yes_and_no(folder):
    for revision in HANDSHAKE, STATELESS:
        for more in {}, {"isolate": True}:
            with start(folder, "decline", more=more, revision=revision) as client:
                assert failure_of(client.call("x_make_file", name="no")).startswith("denied")
                value_of(client.call("x_look"))
                assert len(questions(client)) == 1

            with start(folder, "accept", more=more, revision=revision) as client:
                value_of(client.call("x_make_file", name="a\u202eb"))
                [question] = questions(client)
                assert "x_make_file" in question and r'"a\u202eb"' in question

            (folder / "a\u202eb").unlink()
    assert not (folder / "no").exists()


def test_nothing_is_hidden_from_the_user(folder):
    with start(folder, "decline") as client:
        client.call("x_make_file", name="a\u3164\U000e0100\u2028")
        assert r'"a\u3164\U000e0100\u2028"' in questions(client)[0]

    proxied = {"command": SERVER, "args": ["--plugin", "diagnostics"], "confirm": ["echo"]}
    with serve(SERVER, folder, {"a": proxied}, capabilities=CAN_ASK) as client:
        params = {"name": "echo", "arguments": {"text": "hidden", "again": "shown"}}
        call = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": params})
        client.process.stdin.write(call.replace("again", "text").encode() + b"\n")
        client.process.stdin.flush()
        assert "text is given twice" in failure_of(client.collect(0)[0])


def test_client_that_cannot_ask(folder):
    with start(folder, "accept", capabilities={}) as client:
        failure = failure_of(client.call("x_make_file", name="a"))
        assert failure.startswith("denied") and "cannot ask" in failure


def test_yes_covers_only_the_arguments_shown(folder):
    with start(folder, "accept", revision=STATELESS) as client:

        def send(name, **more):
            params = {"name": "x_make_file", "arguments": {"name": name}, "_meta": client.meta}
            client.send(id=name, method="tools/call", params=params | more)
            while (reply := client.receive()).get("id") != name:
                pass
            return reply.get("result", {})

        asked = send("shown")
        yes = {key: {"action": "accept"} for key in asked["inputRequests"]}
        for state in {}, {key: asked[key] for key in asked.keys() & {"requestState"}}:
            assert "structuredContent" not in send("other", inputResponses=yes, **state)
        assert not (folder / "other").exists()


def test_through_tool_search(folder):
    with start(folder, "decline", "--tool-search") as client:
        reply = client.call("call_tool", name="x_make_file", arguments={"name": "a"})
        assert failure_of(reply).startswith("denied") and len(questions(client)) == 1


sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
