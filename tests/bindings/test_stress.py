# SPDX-License-Identifier: LGPL-2.1-or-later
"""The promises under the stress that each runtime brings."""

import asyncio
import re
from pathlib import Path

import support
from support import McpGLib


def get_private_memory():
    return int(re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


class Stress(support.TestCase):
    def test_python_keeps_nothing_of_a_call(self):
        server = McpGLib.Server("test")
        self.addCleanup(server.close)
        server.middleware(lambda call, call_next: call_next(call))

        @server.tool
        def inner():
            return asyncio.sleep(0, "x")

        @server.tool
        async def outer(context: McpGLib.Context) -> str:
            return (await context.call_tool("inner")).text

        async def measure():
            async with McpGLib.AsyncClient(server) as client:
                sizes = []
                for n_calls in 500, 2500:
                    for _ in range(n_calls):
                        await client.call_tool("outer")
                    sizes.append(get_private_memory())
                return sizes

        # Each call has six steps that could each leak a callback of about 110 bytes.
        before, after = McpGLib.run(measure())
        self.assertLess(after - before, 2500 * 110)

    def test_gjs_loses_no_callback_to_garbage_collection(self):
        self.need("gjs")
        self.run_program("gjs", "-m", support.HERE / "garbage.js")
