# SPDX-License-Identifier: LGPL-2.1-or-later
"""Middleware, mounting, lifespans and the rest of what a larger server needs."""

import asyncio
import contextlib
import datetime
import functools
import json
from collections.abc import Generator
from typing import NamedTuple

import support
from support import ERAS, GLib, McpGLib


class Pair(NamedTuple):
    left: int
    right: float = 0.5


def add(a: int, b: int) -> int:
    return a + b


class Case(support.TestCase):
    def setUp(self):
        self.server = self.new_server()

    def new_server(self, **options):
        server = McpGLib.Server("test", **options)
        self.addCleanup(server.close)
        return server

    def assert_fails(self, kind, text, function, *args):
        with self.assertRaisesRegex(McpGLib.ToolError, text) as caught:
            function(*args)
        self.assertEqual(caught.exception.kind, kind)
        return caught.exception


class Definitions(Case):
    def test_bound_arguments_are_not_the_tool_s(self):
        def fetch(base: str, city: str, api_key: str = "", **more) -> str:
            return f"{base} {city} {api_key}"

        self.server.tool(functools.partial(fetch, "v1", api_key="s3cret"))
        client = self.connect(self.server)
        [tool] = client.list_tools()
        self.assertEqual(list(tool["inputSchema"]["properties"]), ["city"])
        self.assertEqual(client.call_tool("fetch", {"city": "Köln"}).text, "v1 Köln s3cret")
        stolen = {"city": "x", "api_key": "mine"}
        self.assert_fails("invalid_arguments", "api_key", client.call_tool, "fetch", stolen)

    def test_options(self):
        schema = {"type": "object", "properties": {"a": {"type": "integer", "maximum": 3}}}
        self.server.tool(
            lambda a: {"n": a},
            name="t",
            destructive=True,
            annotations={"title": "T"},
            meta={"x/y": 1},
            icons=["https://example.org/t.png"],
            input_schema=schema,
            output_schema={"type": "object"},
        )
        client = self.connect(self.server)
        self.assertEqual(
            client.list_tools()[0],
            {
                "name": "t",
                "inputSchema": schema,
                "outputSchema": {"type": "object"},
                "annotations": {"destructiveHint": True, "title": "T"},
                "_meta": {"x/y": 1},
                "icons": [{"src": "https://example.org/t.png"}],
            },
        )
        self.assert_fails("invalid_arguments", "3", client.call_tool, "t", {"a": 4})

    def test_more_types(self):
        picture = self.make_directory() / "a.jpg"
        picture.write_bytes(b"\xff\xd8")

        @self.server.tool
        def stretch(pair: Pair, by: datetime.timedelta) -> list:
            return [pair._replace(left=pair.left * 2), by * 2]

        self.server.tool(lambda: McpGLib.Image(path=picture), name="show")
        client = self.connect(self.server)
        for pair, by in ([1], "P1DT0.25S"), ({"left": 1}, 86400.25):
            reply = client.call_tool("stretch", {"pair": pair, "by": by})
            self.assertEqual(json.loads(reply.text), [[2, 0.5], "P2DT0.5S"])
        self.assertEqual(client.call_tool("show").contents[0]["mimeType"], "image/jpeg")

    def test_result_that_cannot_work_fails_at_once(self):
        def connect() -> list[GLib.Source]: ...

        with self.assertRaisesRegex(TypeError, "Source, cannot be converted"):
            self.server.tool(connect)

    def test_numbers_keep_their_digits(self):
        self.server.tool(lambda value: {"value": value}, name="echo")
        client = self.connect(self.server)
        self.assertEqual(client.call_tool("echo", {"value": 2**70 + 1}).data["value"], 2**70 + 1)

        digits = "0.12345678901234567890123"
        self.server.tool(
            lambda: McpGLib.Result.new_from_json_text(
                f'{{"content": [], "structuredContent": {{"value": {digits}}}}}'
            ),
            name="long",
        )
        self.assertIn(digits, client.call_tool("echo", client.call_tool("long").data).text)

    def test_generators_report_progress(self):
        @self.server.tool
        def plain() -> Generator[object, None, str]:
            yield 1, 2, "half"
            return "done"

        @self.server.tool
        async def later():
            yield "begun"
            yield {"done": True}

        @self.server.tool
        def lossy():
            yield {"a": 1}
            yield {"b": 2}

        client = self.connect(self.server)
        seen = []
        options = {"on_progress": lambda *args: seen.append(args)}
        self.assertEqual(client.call_tool("plain", **options).text, "done")
        self.assertEqual(client.call_tool("later", **options).data, {"done": True})
        self.assertEqual(seen, [(1, 2, "half"), (1, 0, "begun")])
        self.assert_fails("failed", "yielded before the end", client.call_tool, "lossy")


class Extending(Case):
    def test_middleware_in_order(self):
        order = []

        @self.server.middleware
        async def outer(call, call_next):
            order.append((call.method, call.name, call.client_name))
            if call.arguments["a"] < 0:
                raise McpGLib.ToolError("No debts", "denied")
            call.arguments["b"] += 10
            return f"= {(await call_next()).text}"

        @self.server.middleware
        def inner(call, call_next):
            order.append(call.arguments["b"])
            return call_next(call)

        self.server.tool(add)
        client = self.connect(self.server, name="me")
        self.assertEqual(client.call_tool("add", {"a": 1, "b": 2}).text, "= 13")
        self.assertEqual(order, [("tools/call", "add", "me"), 12])
        self.assert_fails("denied", "debts", client.call_tool, "add", {"a": -1, "b": 0})

    def test_redacted_data_leaves_no_text(self):
        @self.server.middleware
        async def redact(call, call_next):
            reply = await call_next()
            del reply.data["password"]
            return reply

        self.server.tool(lambda: {"user": "ada", "password": "hunter2"}, name="whoami")
        reply = self.connect(self.server).call_tool("whoami")
        self.assertEqual(reply.data, {"user": "ada"})
        self.assertNotIn("hunter2", repr(reply))

    def test_failures_and_questions_pass_middleware_and_mounts(self):
        inner = self.new_server()

        @inner.tool
        def greet(context: McpGLib.Context) -> str:
            raise McpGLib.ToolError(f"No {context.ask('Who?')}", "not_found", tried=3)

        self.server.middleware(lambda call, call_next: call_next())
        self.server.mount(inner, "in")
        for era in ERAS:
            client = self.connect(
                self.server, protocol_version=era, on_form=lambda _: {"value": "Ann"}
            )
            error = self.assert_fails("not_found", "No Ann", client.call_tool, "in_greet")
            self.assertEqual(error.details["tried"], 3)

    def test_mount_follows_changes(self):
        inner = self.new_server()
        inner.prompt(lambda mood: mood, name="ask", complete={"mood": ["calm", "cross"]})
        inner.resource("note://{name}", name="note")(lambda name: name.upper())
        self.server.mount(inner, "in")
        inner.tool(add)

        client = self.connect(self.server)
        self.assertEqual(client.call_tool("in_add", {"a": 2**64, "b": 1}).text, str(2**64 + 1))
        self.assertEqual(client.get_prompt("in_ask", {"mood": "calm"}).text, "calm")
        self.assertEqual(client.complete("in_ask", "mood", "cr"), ["cross"])
        self.assertEqual(client.read_resource("note://a").text, "A")
        inner.remove(add)
        self.assertEqual(client.list_tools(), [])
        with self.assertRaises(GLib.Error):
            self.server.mount(inner, "again")
        self.assertEqual([each["name"] for each in client.list_prompts()], ["in_ask"])

    def test_calls_from_inside(self):
        self.server.resource("note://a", name="note")(lambda: "text")

        @self.server.tool
        def plain(context: McpGLib.Context) -> str:
            return context.read_resource("note://a").text

        @self.server.tool
        async def later(context: McpGLib.Context) -> str:
            return (await context.call_tool("plain")).text.upper()

        self.assertEqual(self.connect(self.server).call_tool("later").text, "TEXT")

    def test_a_tool_can_return_an_inner_reply(self):
        self.server.tool(lambda: {"n": 1}, name="inner")

        @self.server.tool
        async def outer(context: McpGLib.Context) -> McpGLib.Reply:
            return await context.call_tool("inner")

        self.assertEqual(self.connect(self.server).call_tool("outer").data, {"n": 1})

    def test_listing_leaves_features_and_peers_alone(self):
        self.server.tool(add)
        client = self.connect(self.server)
        client.open()
        for _ in range(5):
            self.assertEqual(len(self.server.list_features(McpGLib.Tool, None)), 1)
            self.assertEqual(len(self.server.list_peers()), 1)
        self.assertEqual(client.call_tool("add", {"a": 1, "b": 2}).text, "3")

    def test_method(self):
        @self.server.method("example.org/count")
        def count(text: str) -> dict:
            return {"count": len(text.split())}

        answer = self.connect(self.server).request("example.org/count", {"text": "a b"})
        self.assertEqual(answer["count"], 2)

    def test_store(self):
        class Store(McpGLib.Store):
            records = {}

            def do_read(self, operation):
                if record := self.records.get(operation.get_key()):
                    operation.return_record(*record)
                else:
                    operation.return_absent()
                return True

            def do_swap(self, operation):
                version = self.records.get(operation.get_key(), [0])[-1]
                if version == operation.get_version():
                    record = operation.get_value(), operation.get_expiry(), operation.get_holder()
                    self.records[operation.get_key()] = (*record, version + 1)
                operation.return_swapped(version == operation.get_version())
                return True

        calls = []
        for _ in range(2):
            server = self.new_server(store=Store())
            server.tool(lambda: calls.append(1) or "once", name="pay", idempotency=True)
            reply = self.connect(server).call_tool("pay", {"idempotency_key": "k"})
            self.assertEqual((reply.text, calls), ("once", [1]))


class Loops(Case):
    def test_handlers_and_lifespan_run_on_the_caller_s_loop(self):
        events = []

        @contextlib.asynccontextmanager
        async def lifespan(server):
            events.append("in")
            yield asyncio.Queue()
            events.append("out")

        inner = self.new_server(lifespan=lifespan)
        self.server.mount(inner)

        @inner.tool
        async def take(context: McpGLib.Context) -> bool:
            asyncio.get_running_loop().call_soon(context.lifespan.put_nowait, None)
            await context.lifespan.get()
            return asyncio.get_running_loop() is events[0]

        async def main():
            events.append(asyncio.get_running_loop())
            async with McpGLib.AsyncClient(self.server) as client:
                return (await client.call_tool("take")).text

        self.assertEqual(asyncio.run(main()), "true")
        self.assertEqual(events[1:], ["in", "out"])

    def test_spawned_work_does_not_wait_for_later_work(self):
        release = asyncio.Event()
        done = []

        async def work(name, wait):
            await wait
            done.append(name)

        GLib.idle_add(lambda: McpGLib.spawn(work("short", asyncio.sleep(0.01))) and False)
        GLib.idle_add(lambda: McpGLib.spawn(work("long", release.wait())) and False)
        self.wait_until(lambda: done)
        release.set()
        self.wait_until(lambda: len(done) == 2)
        self.assertEqual(done, ["short", "long"])


class JavaScript(support.TestCase):
    def test_the_same(self):
        self.run_program("gjs", "-m", support.HERE / "extending.js")

    def test_missing_override_is_explained(self):
        script = self.make_directory() / "a.js"
        script.write_text("import M from 'gi://McpGLib?version=1'; await import(M.MODULE_URI);")
        done = self.run_program("env", "-u", "GJS_PATH", "gjs", "-m", script, status=1)
        self.assertIn("GJS_PATH", done.stderr)
