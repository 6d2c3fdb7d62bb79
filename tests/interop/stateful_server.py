# SPDX-License-Identifier: LGPL-2.1-or-later
"""A FastMCP server with all that a proxy could lose."""

from typing import Annotated

from fastmcp import Context, FastMCP
from pydantic import Field

server = FastMCP("stateful", instructions="Count before you greet.")


@server.tool
async def count(ctx: Context) -> int:
    total = (await ctx.get_state("total") or 0) + 1
    await ctx.set_state("total", total)
    return total


@server.tool
async def ask(ctx: Context) -> str:
    answer = await ctx.elicit("Who?", response_type=str)
    return f"{answer.action}: {answer.data}"


@server.tool
def greet(name: Annotated[str, Field(pattern=r"^\w+$")]) -> str:
    return f"Hello, {name}"


@server.tool
def update(patch: dict, number: int = 7) -> str:
    return repr((patch, number))


@server.resource("path://{p*}")
def path(p: str) -> str:
    return p


server.run(show_banner=False, log_level="CRITICAL")
