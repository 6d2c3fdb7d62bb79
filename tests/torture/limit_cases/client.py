# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a server may send to our client, which mcp-glib stands for."""

import contextlib
import json
import socket
import threading

from .trial import HANDSHAKE, MIB, case, colliding, dumps, pad

CLI = "cli/mcp-glib"


def reply(request, result):
    return dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})


def play(listener, answer):
    welcome = {
        "protocolVersion": HANDSHAKE,
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "mock", "version": "1"},
    }
    with contextlib.suppress(ConnectionError), listener.accept()[0] as connection:
        for request in map(json.loads, connection.makefile("rb")):
            if "id" in request and "method" in request:
                is_first = request["method"] == "initialize"
                text = reply(request, welcome) if is_first else answer(request)
                connection.sendall(f"{text}\n".encode())


def list_tools(trial, answer):
    path = str(trial.folder / "socket")
    listener = trial.enter_context(socket.create_server(path, family=socket.AF_UNIX))

    def answer_tools(request):
        if request["method"] == "tools/list":
            return answer(request)
        return reply(request, {"resources": [], "resourceTemplates": [], "prompts": []})

    threading.Thread(target=play, args=(listener, answer_tools), daemon=True).start()
    options = ["--protocol-version", HANDSHAKE, "--timeout=600", "--socket", path]
    return trial.run(CLI, "list", *options)


def list_pages(trial, pages):
    remaining = iter(pages)
    return list_tools(trial, lambda request: reply(request, next(remaining)))


def tool(name):
    return {"name": name, "inputSchema": {"type": "object"}}


@case(16 * MIB, "16777216")
def reply_size(trial, n):
    return list_tools(trial, lambda request: pad(reply(request, {"tools": [], "a": "@"}), n))


@case(10_000, "10000")
def pages(trial, n):
    cursors = ["c" * 1000 + name for name in colliding(n - 1)]
    return list_pages(trial, [{"tools": [], "nextCursor": c} for c in cursors] + [{"tools": []}])


@case(200_000, "200000")
def entries(trial, n):
    tools = [tool(name) for name in colliding(n)]
    pages = [{"tools": tools[i : i + 50_000], "nextCursor": str(i)} for i in range(0, n, 50_000)]
    del pages[-1]["nextCursor"]
    return list_pages(trial, pages)


@case(50_000)
def output_schemas(trial, n):
    tools = [{**tool(name), "outputSchema": {"type": "object"}} for name in colliding(n)]
    return list_pages(trial, [{"tools": tools}])


@case(200_000)
def notifications(trial, n):
    note = dumps({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}) + "\n"
    return list_tools(trial, lambda request: note * n + reply(request, {"tools": []}))
