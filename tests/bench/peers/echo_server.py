# SPDX-License-Identifier: LGPL-2.1-or-later
"""An echo server on the official Python SDK: on stdio, or with --http PORT on stateless HTTP."""

import sys

import anyio
from mcp.server.mcpserver import MCPServer

server = MCPServer("echo", log_level="ERROR")


# Asynchronous, which saves a trip to a thread, and without a structured copy of the text.
@server.tool(structured_output=False)
async def echo(text: str) -> str:
    """Returns the text"""
    return text


@server.tool(structured_output=False)
async def sleep(ms: float) -> str:
    """Waits"""
    await anyio.sleep(ms / 1000)
    return "done"


if sys.argv[1:2] == ["--http"]:
    server.run("streamable-http", port=int(sys.argv[2]), json_response=True, stateless_http=True)
else:
    server.run()
