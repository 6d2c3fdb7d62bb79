# SPDX-License-Identifier: LGPL-2.1-or-later
"""A server on the official Python SDK whose one tool takes a moment."""

import anyio
from mcp.server.mcpserver import MCPServer

server = MCPServer("slow", log_level="ERROR")


@server.tool()
async def work(seconds: float) -> str:
    """Wait, then answer."""
    await anyio.sleep(seconds)
    return "done"


if __name__ == "__main__":
    server.run()
