# SPDX-License-Identifier: LGPL-2.1-or-later
"""A server of the handshake era that answers any request with the line that it read."""

import json
import os
import sys
from pathlib import Path

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer", "default": 1}}}
EXTENSIONS = {"example.com/words": {"version": 1}}
ANSWERS = {
    "tools/list": {"tools": [{"name": "mirror", "inputSchema": SCHEMA}]},
    "resources/list": {"resources": [{"name": "same", "uri": "test://same"}]},
    "resources/templates/list": {"resourceTemplates": []},
    "prompts/list": {"prompts": [{"name": "p"}]},
    "completion/complete": {"completion": {"values": ["a"], "total": 500, "hasMore": True}},
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}, "resources": {}, "completions": {}, "extensions": EXTENSIONS},
        "serverInfo": {"name": "mirror", "version": "1"},
        "instructions": "Look twice.",
    },
}

if "STARTS" in os.environ:
    with Path(os.environ["STARTS"]).open("a") as starts:
        starts.write("x")

for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message:
        print(
            json.dumps({"jsonrpc": "2.0", "method": "example.com/heard", "params": message}),
            flush=True,
        )
        continue

    params = line[line.index('"params":') + len('"params":') :].rstrip()[:-1]
    seen = {"pid": os.getpid(), "name": sys.argv[1:], "etc": Path("/var/log").exists()}
    result = f'{{"content": [], "structuredContent": {json.dumps(seen)}, "params": {params}}}'
    if message["method"] in ANSWERS:
        result = json.dumps(ANSWERS[message["method"]])
    print(f'{{"jsonrpc": "2.0", "id": {message["id"]}, "result": {result}}}', flush=True)
