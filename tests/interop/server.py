# SPDX-License-Identifier: LGPL-2.1-or-later
"""A server on the official Python SDK, with the same features as server.mjs.

Usage: server.py [http|sse]

Over HTTP it prints its URL.
"""

import os
import signal
import socket
import sys
from typing import Annotated

import anyio
import uvicorn
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("python", log_level="ERROR")


class Person(BaseModel):
    """The form that greet asks for."""

    name: str


def ask_who() -> Elicit[Person]:
    """Ask for a name."""
    return Elicit("Who?", Person)


@server.tool()
def echo(text: str) -> str:
    """Return the text."""
    return text


@server.tool()
async def count(context: Context) -> str:
    """Report progress three times."""
    for progress in (1, 2, 3):
        await context.report_progress(progress, 3)
    return "counted"


@server.tool()
async def hang() -> None:
    """Never answer."""
    await anyio.sleep_forever()


@server.tool()
def die() -> None:
    """Get killed in the middle of the call."""
    os.kill(os.getpid(), signal.SIGKILL)


@server.tool()
def greet(who: Annotated[Person, Resolve(ask_who)]) -> str:
    """Greet whoever the user names."""
    return f"Hello, {who.name}"


@server.resource("test://note")
def note() -> str:
    """Give a fixed text."""
    return "A note"


@server.prompt()
def review(text: str) -> str:
    """Make a message of the text."""
    return text


def serve_http(*, old: bool) -> None:
    """Serve Streamable HTTP, or the HTTP+SSE transport."""
    app = server.sse_app() if old else server.streamable_http_app()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/{'sse' if old else 'mcp'}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        serve_http(old=sys.argv[1] == "sse")
    else:
        server.run()
