#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""An MCP server on stdio with two tools: one answers at once, the other later."""

import asyncio

import gi

gi.require_version("McpGLib", "1")
from gi.repository import McpGLib

server = McpGLib.Server("echo-server")


@server.tool(read_only=True)
def echo(text: str) -> str:
    """Returns the text that it is given"""
    return text


@server.tool(read_only=True)
async def sleep(ms: float) -> str:
    """Answers after a number of milliseconds"""
    await asyncio.sleep(ms / 1000)
    return "done"


server.run()
