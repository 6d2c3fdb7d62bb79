# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: client.py REVISION (URL | COMMAND [ARG…])

Uses the fixture server through the official Python client.
"""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, MCPError, StdioServerParameters, types


def text_of(result: types.CallToolResult) -> str:
    assert isinstance(result.content[0], types.TextContent)
    return result.content[0].text


def failure_of(result: types.CallToolResult) -> Any:
    assert result.is_error
    return json.loads(text_of(result))


async def fill_in(context: Any, params: Any) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def check_listing(client: Client) -> None:
    page = await client.list_tools()
    tools = {tool.name: tool for tool in page.tools}
    while page.next_cursor is not None:
        page = await client.list_tools(cursor=page.next_cursor)
        tools |= {tool.name: tool for tool in page.tools}

    assert tools["echo"].input_schema["required"] == ["text"]
    assert "ask_in_turn" in tools


async def check_calls(client: Client) -> None:
    assert text_of(await client.call_tool("echo", {"text": "é😀\n"})) == "é😀\n"
    assert (await client.call_tool("structured", {"sum": 3})).structured_content == {"sum": 3}
    kinds = [block.type for block in (await client.call_tool("content")).content]
    assert kinds == ["text", "image", "audio", "resource_link", "resource", "resource"]

    texts = [f"call {i}" for i in range(50)]
    results = await asyncio.gather(*(client.call_tool("echo", {"text": text}) for text in texts))
    assert [text_of(result) for result in results] == texts


async def check_failures(client: Client) -> None:
    assert failure_of(await client.call_tool("echo"))["error"] == "invalid_arguments"
    late = await client.call_tool("hold_structured", {"timeout": 0.01})
    assert failure_of(late)["error"] == "timeout"

    try:
        await client.call_tool("unheard_of")
    except MCPError as error:
        assert error.code == types.INVALID_PARAMS
    else:
        raise AssertionError("an unknown tool was called")


async def check_progress_and_cancellation(client: Client) -> None:
    heard = asyncio.Event()

    async def on_progress(progress: float, total: float | None, message: str | None) -> None:
        heard.set()

    call = asyncio.create_task(client.call_tool("heartbeat", progress_callback=on_progress))
    await heard.wait()
    call.cancel()
    await asyncio.wait([call])


async def check_other_features(client: Client) -> None:
    assert text_of(await client.call_tool("ask")) == "Ada"
    assert (await client.call_tool("ask_in_turn", {"rounds": 2})).structured_content["runs"] == 3

    resource = (await client.read_resource("test://users/a%20b")).contents[0]
    assert isinstance(resource, types.TextResourceContents) and resource.text == "a b"
    message = (await client.get_prompt("greet", {"name": "Ada"})).messages[0].content
    assert isinstance(message, types.TextContent) and message.text == "Greet Ada"


async def main(revision: str, target: str, *args: str) -> None:
    async with Client(
        target
        if target.startswith("http://")
        else StdioServerParameters(command=target, args=list(args), env=dict(os.environ)),
        mode="auto" if revision >= "2026-07-28" else "legacy",
        elicitation_callback=fill_in,
    ) as client:
        assert client.protocol_version == revision
        await check_listing(client)
        await check_calls(client)
        await check_failures(client)
        await check_progress_and_cancellation(client)
        await check_other_features(client)
    print("done")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
