#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""A server of the handshake era with the one fault that its argument names."""

import json
import os
import subprocess
import sys
import threading
import time
from typing import Any

FAULT = sys.argv[1]
TOOL = {
    "name": "slow",
    "inputSchema": {"type": "object", "properties": {"seconds": {"type": "number"}}},
}
RESULTS: dict[str, Any] = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "faulty", "version": "1"},
    },
    "ping": {},
    "tools/list": {"tools": [TOOL]},
}

output_lock = threading.Lock()
cancellations: dict[int, threading.Event] = {}


def send(request_id: int | None, **members: object) -> None:
    with output_lock:
        print(json.dumps({"jsonrpc": "2.0", "id": request_id, **members}), flush=True)


def refuse(request_id: int | None, code: int) -> None:
    send(request_id, error={"code": code, "message": "Refused"})


def run_tool(request_id: int, seconds: float) -> None:
    if not cancellations[request_id].wait(seconds):
        send(request_id, result={"content": []})


def start_tool(request_id: int, seconds: float) -> None:
    if FAULT == "calls-nothing":
        os.abort()
    cancellations[request_id] = threading.Event()
    if FAULT == "blocks":
        run_tool(request_id, seconds)
    else:
        threading.Thread(target=run_tool, args=(request_id, seconds)).start()


def serve(line: str) -> None:
    try:
        message = json.loads(line)
    except ValueError:
        if FAULT == "dies-on-garbage":
            raise
        if FAULT != "ignores-garbage":
            refuse(None, -32700)
        return

    method, params = message["method"], message.get("params", {})
    if not isinstance(params, dict):
        if FAULT != "ignores-invalid":
            refuse(message["id"], -32600)
    elif method == "notifications/cancelled":
        if FAULT != "ignores-cancellation" and params["requestId"] in cancellations:
            cancellations[params["requestId"]].set()
    elif method == "tools/call":
        start_tool(message["id"], params["arguments"]["seconds"])
    elif method in RESULTS:
        send(message["id"], result=RESULTS[method])
    elif "id" in message:
        refuse(message["id"], -32601)


def main() -> None:
    if FAULT == "noisy":
        print("Listening \033[31m!", flush=True)
    if FAULT == "leaves-child":
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)", *sys.argv[2:]])

    for line in sys.stdin:
        serve(line)

    if FAULT == "loses-replies":
        os._exit(0)
    if FAULT == "stays":
        time.sleep(60)


if __name__ == "__main__":
    main()
