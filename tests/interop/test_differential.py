# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs one script against a published server directly and through the proxy, and compares."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from mcp_tap import main, need_tool, run
from mcp_wire import HANDSHAKE, PREFIX, STATELESS, Client, dumps

SERVER = sys.argv[1]
CAPABILITIES = {"elicitation": {"form": {}}, "sampling": {}, "roots": {"listChanged": True}}
SAMPLE = {"role": "assistant", "model": "none", "content": {"type": "text", "text": "Hi"}}
LISTS = ["tools", "resources", "resources/templates", "prompts"]

# Who answers, and for how long a list may be cached, is ours to say.
OURS = {PREFIX + "serverInfo", "ttlMs", "cacheScope"}


def without_ours(value):
    if isinstance(value, dict):
        kept = {key: without_ours(item) for key, item in value.items() if key not in OURS}
        return {key: item for key, item in kept.items() if key != "_meta" or item}
    return [without_ours(item) for item in value] if isinstance(value, list) else value


def listings(client):
    """A server may refuse a list that it does not have, where ours is empty."""
    for kind in LISTS:
        result = client.request(kind + "/list").get("result", {})
        yield [item for items in result.values() if isinstance(items, list) for item in items]


def everything(client, folder):
    # It adds the tools that need the client's capabilities after the handshake.
    while "get-roots-list" not in dumps(client.request("tools/list")):
        client.receive()
    yield from listings(client)
    yield client.call("echo", message="José \U0001f600")
    yield client.call("get-sum", a="not a number", b=2)
    yield client.call("get-tiny-image")
    yield client.call("get-resource-links", count=2)
    yield client.call("get-structured-content", location="Chicago")
    yield client.call("get-roots-list")
    yield client.call("trigger-sampling-request", prompt="Say hi")
    yield client.call("trigger-elicitation-request")
    steps = {"name": "trigger-long-running-operation", "arguments": {"duration": 0, "steps": 2}}
    yield client.request("tools/call", **steps, _meta={"progressToken": "mine"})
    yield client.request("prompts/get", name="args-prompt", arguments={"city": "Köln"})
    ref = {"type": "ref/prompt", "name": "completable-prompt"}
    yield client.request(
        "completion/complete", ref=ref, argument={"name": "department", "value": ""}
    )
    yield client.request("resources/read", uri="demo://resource/static/document/features.md")
    yield client.request("resources/read", uri="demo://nothing")
    yield client.request("example.com/unknown")

    research = {"name": "simulate-research-query", "arguments": {"topic": "tea"}}
    task = client.request("tools/call", **research, task={"ttl": 60000})["result"]["task"]
    yield task["status"]
    yield client.request("tasks/cancel", taskId=task["taskId"])["result"]["status"]
    asked = ("notifications/progress", "sampling/createMessage", "elicitation/create")
    yield [message for message in client.heard if message[0] in asked]


def filesystem(client, folder):
    # It asks for the roots after the handshake, and takes a moment to apply them.
    while str(folder) not in dumps(client.call("list_allowed_directories")):
        assert client.last_id < 5000, "the server never got the roots"
    yield from listings(client)
    yield client.call("write_file", path=str(folder / "a.txt"), content="one\r\ntwo")
    yield client.call("read_text_file", path=str(folder / "a.txt"))
    yield client.call("read_text_file", path="/etc/hostname")


def memory(client, folder):
    (folder / "memory.jsonl").unlink(missing_ok=True)
    yield from listings(client)
    ann = {"name": "Ann", "entityType": "person", "observations": ["likes tea"]}
    yield client.call("create_entities", entities=[ann])
    yield client.call("search_nodes", query="tea")
    yield client.call("create_entities", entities="none")


def git(client, folder):
    run("git", "init", "--quiet", folder)
    (folder / "new.txt").touch()
    yield from listings(client)
    yield client.call("git_status", repo_path=str(folder))
    yield client.call("git_status")


def fastmcp(client, folder):
    yield from listings(client)
    counts = [client.call("count")["result"]["structuredContent"]["result"] for _ in range(3)]
    assert client.revision == STATELESS or counts == [1, 2, 3], counts
    yield counts
    yield client.call("ask")
    yield client.call("greet", name="José")
    yield client.call("update", patch={"id": 2**63 + 1})
    yield client.request("resources/read", uri="path://a/b.txt")


def compare(script, command, revision):
    program = need_tool(command[0])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "work"
        folder.mkdir()
        env = {"MEMORY_FILE_PATH": str(folder / "memory.jsonl"), "FASTMCP_CHECK_FOR_UPDATES": "off"}
        argv = [program, *command[1:]]
        manifest = Path(scratch) / "server.json"
        manifest.write_text(json.dumps({"command": argv[0], "args": argv[1:], "env": env}))
        proxied = [SERVER, "--plugin", manifest, "--state-dir", Path(scratch) / "state"]
        answers = {
            "roots/list": {"roots": [{"uri": folder.as_uri(), "name": "work"}]},
            "sampling/createMessage": SAMPLE,
            "elicitation/create": {"action": "accept", "content": {"value": "Ann", "name": "Ann"}},
        }

        # A first run waits only 2 s for the instructions. The next remembers them.
        run(*proxied, "--check")
        transcripts = []
        for each in argv, proxied:
            with Client(each, revision, CAPABILITIES, answers, env) as client:
                steps = [client.opening.get("instructions"), *script(client, folder)]
                transcripts.append(without_ours(steps))

    for number, (direct, ours) in enumerate(zip(*transcripts, strict=True)):
        assert direct == ours, f"step {number}:\n{dumps(direct)[:3000]}\n{dumps(ours)[:3000]}"


STATEFUL = ["python", str(Path(__file__).with_name("stateful_server.py"))]
CASES = [
    (everything, ["server-everything"], HANDSHAKE),
    (filesystem, ["server-filesystem"], HANDSHAKE),
    (memory, ["server-memory"], HANDSHAKE),
    (git, ["mcp-server-git"], HANDSHAKE),
    (git, ["mcp-server-git"], STATELESS),
    (fastmcp, STATEFUL, HANDSHAKE),
    (fastmcp, STATEFUL, STATELESS),
]

sys.exit(main([(f"{c[0].__name__}/{c[2]}", partial(compare, *c)) for c in CASES], sys.argv[2:]))
