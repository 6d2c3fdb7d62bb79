#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""A server of the handshake era with the faults that real ones have.

It stays mute while the file "mute" is in its working directory, and exits at once if "broken" is.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PLAIN_TOOLS = ["info", "hang", "die", "freeze", "noisy", "ask", "refuse", "sign_in", "grow"]
TOOLS: list[Json] = [{"name": name, "inputSchema": {"type": "object"}} for name in PLAIN_TOOLS]
TOOLS += [
    {"name": name, "inputSchema": {"type": "object", "properties": {"a": {"$ref": target}}}}
    for name, target in [("dangling", "#/$defs/missing"), ("cyclic", "#/properties/a")]
]
# A tool whose input schema is unusable is passed on with no check at all.
TOOLS[-1]["outputSchema"] = {"type": "object", "required": ["absent"]}
FORM = {"type": "object", "properties": {"name": {"type": "string"}}}
VISIT = {"mode": "url", "elicitationId": "1", "url": "https://login.example/", "message": "Here"}
SIGN_IN = {"elicitations": [VISIT]}

asking: dict[str, int] = {}
hanging: set[int] = set()


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def answer(request_id: int, value: object) -> None:
    send(id=request_id, result={"content": [], "structuredContent": {"value": value}})


def call_tool(request_id: int, params: Json) -> None:
    name = params["name"]
    note(f"called {name}")
    if name == "hang":
        hanging.add(request_id)
    elif name == "die":
        subprocess.Popen(["sleep", "300"])  # noqa: S607 - it keeps the pipes open
        note("last words")
        os.kill(os.getpid(), signal.SIGKILL)
    elif name == "freeze":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(300)
    elif name == "noisy":
        note("noise " * 200_000)
        print("a banner")
        answer(request_id, "heard")
    elif name == "ask":
        asking[f"q{request_id}"] = request_id
        form = {"message": "Who?", "requestedSchema": FORM}
        send(id=f"q{request_id}", method="elicitation/create", params=form)
    elif name == "refuse":
        send(id=request_id, error={"code": 4711, "message": "No", "data": {"why": "because"}})
    elif name == "sign_in":
        send(id=request_id, error={"code": -32042, "message": "Sign in", "data": SIGN_IN})
    elif name == "grow":
        TOOLS[-1] = {"name": "grown", "inputSchema": {"type": "object"}}
        send(method="notifications/tools/list_changed")
        answer(request_id, "grown")
    else:
        place = {"pid": os.getpid(), "cwd": str(Path.cwd()), "args": sys.argv[1:]}
        answer(request_id, {**place, "word": os.environ.get("WORD"), "params": params})


def serve(message: Json) -> None:
    method = message.get("method")
    if method is None:
        answer(asking.pop(message["id"]), message.get("result", "unanswered"))
    elif method == "notifications/cancelled":
        known = message["params"]["requestId"] in hanging
        note("cancelled its own call" if known else "cancelled something else")
    elif method == "initialize":
        info = {"name": "old", "version": "1"}
        opening = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        send(id=message["id"], result={**opening, "serverInfo": info})
    elif method == "tools/list":
        send(id=message["id"], result={"tools": TOOLS})
    elif method == "tools/call":
        call_tool(message["id"], message["params"])
    elif "id" in message:
        send(id=message["id"], error={"code": -32601, "message": "Method not found"})


def main() -> None:
    if Path("broken").exists():
        sys.exit("cannot start")
    while Path("mute").exists():
        time.sleep(0.02)
    for line in sys.stdin:
        serve(json.loads(line))


main()
