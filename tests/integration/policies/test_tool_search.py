# SPDX-License-Identifier: LGPL-2.1-or-later
"""--tool-search"""

import json
import sys
from pathlib import Path

from mcp_tap import collect_with_folders, main
from mcp_wire import HANDSHAKE, STATELESS, dumps, failure_of, serve, value_of

SERVER = sys.argv[1]
NUMBER = {"type": "object", "properties": {"ticketNumber": {"type": "integer"}}}
TOOLS = {
    "listPullRequests": {"description": "Shows what waits for review", "argv": ["true"]},
    "remove_branch": {"description": "Deletes a branch", "argv": ["true"]},
    "show": {"description": "One", "inputSchema": NUMBER, "argv": ["echo", "{ticketNumber}"]},
    **{f"filler_{i}": {"description": "Lists things", "argv": ["true"]} for i in range(1000)},
}
MIRROR = {
    "command": "/usr/bin/python3",
    "args": [str(Path(__file__).parents[1] / "proxy/mirror_server.py")],
}


def search(client, query, **more):
    found = value_of(client.call("search_tools", query=query, **more))["tools"]
    return [tool["name"] for tool in found]


def test_listing_is_small_and_stays(folder):
    manifest = {"module": "exec", "tools": TOOLS, "listed": ["show"]}
    with serve(SERVER, folder, {"a": manifest}, "--tool-search") as client:
        listed = client.tools()
        assert list(listed) == ["search_tools", "call_tool", "show"]
        assert len(dumps(listed)) < 4000

        (folder / "plugins/b.json").write_text(json.dumps({"module": "diagnostics"}))
        while client.receive().get("method") != "notifications/tools/list_changed":
            pass
        assert client.tools() == listed
        assert search(client, "sleep")[0] == "sleep"


def test_words_are_found(folder):
    with serve(
        SERVER, folder, {"a": {"module": "exec", "tools": TOOLS}}, "--tool-search"
    ) as client:
        assert search(client, "list the pull request")[0] == "listPullRequests"
        assert search(client, "deleting branches")[0] == "remove_branch"
        assert search(client, "ticket") == ["show"]
        assert search(client, "filler_999", limit=1) == ["filler_999"]
        assert len(search(client, "things", limit=7)) == 7
        for query in "", '" OR * NEAR( name:', "zebra":
            assert search(client, query) == []


def test_calls_are_as_direct_ones(folder):
    for revision in HANDSHAKE, STATELESS:
        manifests = {"a": {"module": "exec", "tools": TOOLS}, "m": MIRROR}
        with serve(SERVER, folder, manifests, "--tool-search", revision=revision) as client:
            assert search(client, "mirror")[0] == "mirror"
            reply = client.call("call_tool", name="show", arguments={"ticketNumber": 2**63 + 1})
            assert value_of(reply)["stdout"] == f"{2**63 + 1}\n"
            reply = client.call("call_tool", name="show", arguments={"ticketNumber": "x"})
            assert failure_of(reply).startswith("invalid_arguments")
            assert "nothing" in failure_of(client.call("call_tool", name="nothing"))


sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
