# SPDX-License-Identifier: LGPL-2.1-or-later
"""Type hints, threads and asyncio, with the server in this process."""

import ast
import asyncio
import contextlib
import datetime
import enum
import functools
import inspect
import io
import os
import socket
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import gi
import support
from gi.repository import Gio
from support import PATIENCE, GLib, McpGLib

STUBS = support.SOURCE_ROOT / "libmcp-glib/overrides/python/mcp_glib/__init__.pyi"


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Size(enum.IntEnum):
    SMALL = 1


@dataclass
class Point:
    x: float
    y: float = 0


@dataclass
class Label:
    text: str


@dataclass
class Tree:
    data: bytes
    children: list["Tree"] = field(default_factory=list)


class Options(TypedDict):
    colour: Colour
    depth: NotRequired[int]
    width: "Annotated[NotRequired[int], 'In pixels']"


def as_stream(end: socket.socket) -> Any:
    return Gio.Socket.new_from_fd(end.detach()).connection_factory_create_connection()


class InProcess(support.TestCase):
    def setUp(self) -> None:
        self.server = McpGLib.Server("test")
        self.addCleanup(self.server.close)
        ours, theirs = socket.socketpair()
        self.server.serve(as_stream(ours))
        self.client = self.connect(as_stream(theirs), timeout=PATIENCE)
        self.concurrent = McpGLib.AsyncClient(self.client.raw)
        self.log = self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def call_all(self, *tools: str) -> list[str]:
        async def call() -> list[Any]:
            return await asyncio.gather(*map(self.concurrent.call_tool, tools))

        return [reply.text for reply in McpGLib.run(call())]


class Hints(InProcess):
    def offer(self, hint: Any) -> list[Any]:
        received = []

        def take(value: Any) -> Any:
            received.append(value)
            return {"value": value}

        take.__annotations__["value"] = hint
        self.server.tool(take)
        self.take = take
        return received

    def test_values_convert_both_ways(self) -> None:
        day = datetime.date(2026, 1, 2)
        for hint, sent, expected in (
            (int, 2.0, 2),
            (float, 2, 2.0),
            (bytes, "AP8=", b"\0\xff"),
            (Colour, "red", Colour.RED),
            (Literal["a", 1], 1, 1),
            (Path, "/a", Path("/a")),
            (datetime.date | None, "2026-01-02", day),
            (datetime.date | None, None, None),
            (datetime.date | str, "soon", "soon"),
            (float | int, 2**53 + 1, 2**53 + 1),
            (int, 2**63 - 1, 2**63 - 1),
            (dict[Colour, int], {"red": 1}, {Colour.RED: 1}),
            (dict[Size, int], {"1": 1}, {Size.SMALL: 1}),
            (dict[datetime.date, int], {"2026-01-02": 1}, {day: 1}),
            (set[int], [1], {1}),
            (tuple[int, ...], [1, 2], (1, 2)),
            (tuple[str, Colour], ["a", "blue"], ("a", Colour.BLUE)),
            (dict[int, Point], {"1": {"x": 1, "y": 2}}, {1: Point(1, 2)}),
            (dict, {"a": [None]}, {"a": [None]}),
            (Options, {"colour": "red"}, {"colour": Colour.RED}),
            (list[Point | Label], [{"text": "a"}, {"x": 1, "y": 0}], [Label("a"), Point(1)]),
            (
                Tree,
                {"data": "YQ==", "children": [{"data": "Yg==", "children": []}]},
                Tree(b"a", [Tree(b"b")]),
            ),
        ):
            received = self.offer(hint)
            reply = self.client.call_tool("take", {"value": sent})
            self.assertEqual(received, [expected])
            self.assertIs(type(received[0]), type(expected))
            self.assertEqual(reply.data, {"value": sent})
            self.assertTrue(self.server.remove(self.take))
            self.assertFalse(self.server.remove(self.take))

    def test_bad_values_never_reach_the_function(self) -> None:
        for hint, sent in (
            (bytes, "!"),
            (datetime.date, "soon"),
            (Colour, "green"),
            (datetime.date | bytes, "!"),
            (dict[Literal["a"], int], {"b": 1}),
            (Point, {"x": 1, "z": 1}),
            (Annotated[int, {"maximum": 3}], 4),
        ):
            received = self.offer(hint)
            with self.assertRaisesRegex(McpGLib.ToolError, "value") as caught:
                self.client.call_tool("take", {"value": sent})
            self.assertEqual((caught.exception.kind, received), ("invalid_arguments", []))
            self.server.remove(self.take)

    def test_dataclass_crosses_both_ends(self) -> None:
        @self.server.tool
        def mirror(point: Point) -> Point:
            return Point(point.y, point.x)

        reply = self.client.call_tool("mirror", {"point": Point(1, 2)})
        self.assertEqual(reply.parse(Point), Point(2, 1))

    def test_defaults_that_json_cannot_hold(self) -> None:
        unset = object()

        @self.server.tool
        def defaults(limit: float = float("inf"), mark: Any = unset, big: int = 2**70 + 1) -> Any:
            return [limit == float("inf"), mark is unset, big == 2**70 + 1]

        self.assertEqual(self.client.call_tool("defaults").data, [True] * 3)

    def test_client_rounds_no_integer(self) -> None:
        received = self.offer(int)
        self.client.call_tool("take", {"value": 2**63 + 1})
        self.assertEqual(received, [2**63 + 1])

    def test_image_as_the_return_hint(self) -> None:
        @self.server.tool
        def draw() -> McpGLib.Image:
            return McpGLib.Image(b"png")

        self.assertEqual(self.client.call_tool("draw").blob, b"png")
        with self.assertRaisesRegex(TypeError, "not a path"):
            McpGLib.Image("picture.png")

    def test_form_is_flat(self) -> None:
        @self.server.tool
        def plant(context: McpGLib.Context) -> None:
            context.ask("Which?", Tree)

        with self.assertRaisesRegex(McpGLib.ToolError, "children: a form has only"):
            self.client.call_tool("plant")

    def test_prompt_takes_no_dict_for_a_message(self) -> None:
        self.server.prompt(lambda: [{"role": "assistant", "content": "Hi"}], name="greet")
        with self.assertRaisesRegex(GLib.Error, "McpGLib.Message"):
            self.client.get_prompt("greet")

    def test_descriptions(self) -> None:
        @self.server.tool
        def described(a: int, b: int, c: Annotated[int, "Third"], d: Colour = Colour.RED) -> None:
            """Does things.

            Args:
                a: First,
                    at length
                d (Colour): Fourth

            :param b: Second
            """

        (tool,) = self.client.list_tools()
        properties = tool["inputSchema"]["properties"]
        self.assertEqual(tool["description"], "Does things.")
        self.assertEqual(
            [each["description"] for each in properties.values()],
            ["First, at length", "Second", "Third", "Fourth"],
        )
        self.assertEqual(properties["d"]["default"], "red")

    def test_texts_of_templates_and_prompts_convert(self) -> None:
        @self.server.resource("n://{number}{?twice}")
        @self.server.prompt
        def double(number: int, twice: bool = False) -> str:
            return str(number * 2 if twice else number)

        self.assertEqual(self.client.read_resource("n://4?twice=true").text, "8")
        self.assertEqual(self.client.get_prompt("double", {"number": 4}).text, "4")
        with self.assertRaisesRegex(GLib.Error, "number"):
            self.client.read_resource("n://four")

    def test_mistakes_are_found_when_a_function_is_added(self) -> None:
        def unusable(peer: socket.socket) -> None: ...
        def plain(name: str) -> None: ...

        with self.assertRaisesRegex(TypeError, r"unusable\(\): peer: .* no JSON Schema"):
            self.server.tool(unusable)
        with self.assertRaisesRegex(TypeError, "no parameter 'nmae'"):
            self.server.resource("a://{nmae}")(plain)
        with self.assertRaisesRegex(TypeError, "needs 'name'"):
            self.server.resource("a://fixed")(plain)
        with self.assertRaisesRegex(TypeError, "readonly"):
            self.server.tool(readonly=True)(plain)

    def test_what_cannot_work_is_refused(self) -> None:
        field_info = type("FieldInfo", (), {"__module__": "pydantic.fields"})()

        class Service:
            def method(self) -> None: ...

        def local(service: "Service") -> None: ...
        def noted(count: Annotated[int, field_info]) -> None: ...
        def preset(count: int = field_info) -> None: ...

        for function, words in (
            (Service.method, "not bound"),
            (Point, "not a function"),
            (lambda: None, "name="),
            (local, "'Service' .* top level"),
            (noted, "FieldInfo needs pydantic"),
            (preset, "FieldInfo needs pydantic"),
        ):
            with self.assertRaisesRegex(TypeError, words):
                self.server.tool(function)
        self.server.tool(Service().method)
        self.assertEqual([tool["name"] for tool in self.client.list_tools()], ["method"])

    def test_options_that_cannot_apply_are_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "timeout is"):
            self.server.tool(lambda: None, name="hasty", timeout=-1)
        with self.assertRaisesRegex(TypeError, "headers go"):
            McpGLib.BlockingClient(["true"], headers={"A": "b"})
        with self.assertRaisesRegex(TypeError, "env and cwd go"):
            McpGLib.BlockingClient(self.client.raw, env={"A": "b"})

    def test_idempotency_key_runs_the_function_once(self) -> None:
        runs: list[None] = []

        @self.server.tool(idempotency=True)
        def pay() -> int:
            runs.append(None)
            return len(runs)

        texts = [self.client.call_tool("pay", {"idempotency_key": key}).text for key in "aab"]
        self.assertEqual(texts, ["1", "1", "2"])

    def test_exceptions_have_kinds_and_are_logged(self) -> None:
        errors = {"not_found": FileNotFoundError("x"), "failed": SystemExit(3)}

        @self.server.tool
        def throw(kind: str) -> None:
            raise errors[kind]

        for kind in errors:
            with self.assertRaises(McpGLib.ToolError) as caught:
                self.client.call_tool("throw", {"kind": kind})
            self.assertEqual(caught.exception.kind, kind)
        self.assertIn("raise errors[kind]", self.log.getvalue())


class Threads(InProcess):
    def test_only_plain_functions_leave_the_main_thread(self) -> None:
        def where() -> str:
            return "main" if threading.current_thread() is threading.main_thread() else "worker"

        async def awaited() -> str:
            return where()

        self.server.tool(where)
        self.server.tool(where, name="pinned", main_thread=True)
        self.server.tool(awaited)
        self.server.tool(functools.wraps(awaited)(lambda: awaited()), name="wrapped")
        self.assertEqual(
            self.call_all("where", "pinned", "awaited", "wrapped"),
            ["worker", "main", "main", "main"],
        )

    def test_blocked_workers_hold_up_nothing(self) -> None:
        barrier = threading.Barrier(20, timeout=PATIENCE)
        self.server.tool(lambda: barrier.wait(), name="meet")
        self.assertEqual(sorted(map(int, self.call_all(*["meet"] * 20))), list(range(20)))

    def test_deadline_ends_a_sleeping_worker(self) -> None:
        left = threading.Event()

        @self.server.tool(timeout=0.5)
        def nap(context: McpGLib.Context) -> None:
            try:
                context.sleep(3600)
            finally:
                left.set()

        self.assertEqual(self.client.call_tool("nap", check=False).data["error"], "timeout")
        self.assertTrue(left.wait(PATIENCE))

    def test_worker_keeps_its_thread_locals(self) -> None:
        local = threading.local()

        @self.server.tool
        def visit() -> int:
            local.visits = getattr(local, "visits", 0) + 1
            return int(local.visits)

        self.assertGreater(max(self.client.call_tool("visit").data for _ in range(100)), 1)

    def test_worker_adds_a_tool(self) -> None:
        @self.server.tool
        def grow() -> None:
            self.server.tool(lambda: "new", name="grown")

        self.client.call_tool("grow")
        self.assertEqual(self.client.call_tool("grown").text, "new")


class Asyncio(InProcess):
    def test_sockets_threads_timeouts_and_task_groups(self) -> None:
        @self.server.tool
        async def busy() -> str:
            ours, theirs = socket.socketpair()
            reader, writer = await asyncio.open_connection(sock=ours)
            with theirs, contextlib.closing(writer):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0.01):
                        await reader.readline()
                async with asyncio.TaskGroup() as group:
                    line = group.create_task(reader.readline())
                    group.create_task(asyncio.to_thread(theirs.sendall, b"hello\n"))
            return line.result().decode()

        self.assertEqual(self.client.call_tool("busy").text, "hello\n")

    def test_failure_in_a_task_group_is_the_failure_of_the_call(self) -> None:
        async def refuse() -> None:
            raise McpGLib.ToolError("Not yours", "denied")

        @self.server.tool
        async def grouped() -> None:
            async with asyncio.TaskGroup() as group:
                group.create_task(refuse())

        self.assertEqual(self.client.call_tool("grouped", check=False).data["error"], "denied")

    def test_exit_of_a_task_fails_only_its_call(self) -> None:
        async def leave() -> None:
            sys.exit(3)

        @self.server.tool
        async def parent() -> None:
            await asyncio.create_task(leave())

        with self.assertRaisesRegex(McpGLib.ToolError, "SystemExit: 3"):
            self.client.call_tool("parent")

    def test_main_loop_is_not_put_to_sleep(self) -> None:
        @self.server.tool
        async def nap(context: McpGLib.Context) -> None:
            await asyncio.to_thread(context.sleep, 0)
            context.sleep(0)

        with self.assertRaisesRegex(McpGLib.ToolError, "await asyncio.sleep"):
            self.client.call_tool("nap")

    def test_server_is_not_run_from_a_coroutine(self) -> None:
        async def main(**options: Any) -> None:
            self.server.run(**options)

        for options in ({}, {"http": 0}):
            with self.assertRaisesRegex(RuntimeError, "from a coroutine"):
                asyncio.run(main(**options))

    def test_subprocess(self) -> None:
        @self.server.tool
        async def child() -> str:
            process = await asyncio.create_subprocess_exec("echo", "hi", stdout=-1)
            return (await process.communicate())[0].decode()

        self.assertEqual(self.client.call_tool("child").text, "hi\n")

    def test_future_is_resolved_from_a_glib_callback(self) -> None:
        @self.server.tool
        async def bridge() -> str:
            future: asyncio.Future[str] = asyncio.get_running_loop().create_future()
            GLib.timeout_add(10, future.set_result, "woken")
            return await future

        self.assertEqual(self.client.call_tool("bridge").text, "woken")

    def test_gio_is_awaitable(self) -> None:
        if gi.version_info < (3, 50):
            self.skipTest("needs PyGObject 3.50")

        @self.server.tool
        async def load() -> str:
            _, data, _ = await Gio.File.new_for_path(__file__).load_contents_async()
            return str(data.decode()[:6])

        self.assertEqual(self.client.call_tool("load").text, "# SPDX")

    def test_handler_makes_a_blocking_call(self) -> None:
        self.server.tool(lambda: "inner", name="inner")

        @self.server.tool
        async def outer() -> str:
            later = asyncio.create_task(asyncio.to_thread(str, " and outer"))
            await asyncio.sleep(0)
            return f"{self.client.call_tool('inner').text}{await later}"

        self.assertEqual(self.client.call_tool("outer").text, "inner and outer")

    def test_loop_rests_when_nothing_is_left(self) -> None:
        @self.server.tool
        async def nap() -> None:
            await asyncio.sleep(0.01)

        self.call_all("nap", "nap")
        context = GLib.MainContext.default()
        self.assertFalse(all(context.iteration(False) for _ in range(100)))


class Stubs(support.TestCase):
    def test_stubs_name_all_of_the_override(self) -> None:
        from gi.overrides import McpGLib as override

        text = STUBS.read_text()
        for name in override.__all__:
            self.assertRegex(text, rf"(class|def) {name}\b")
        for cls in (McpGLib.Context, McpGLib.Server, McpGLib.BlockingClient.__base__):
            for name in vars(cls):
                if not name.startswith("_"):
                    self.assertIn(f"def {name}(", text)

    def test_stubs_have_the_parameters_of_the_override(self) -> None:
        classes = [node for node in ast.parse(STUBS.read_text()).body if type(node) is ast.ClassDef]
        for cls in classes:
            methods = [n for n in cls.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
            for method in (each for each in methods if not each.decorator_list):
                owner = "BlockingClient" if cls.name == "_Client" else cls.name
                function = getattr(getattr(McpGLib, owner), method.name, None)
                if inspect.isfunction(function):
                    real = inspect.getfullargspec(function)
                    stub = method.args
                    self.assertEqual(
                        [each.arg for each in stub.posonlyargs + stub.args], real.args, function
                    )
                    self.assertEqual([each.arg for each in stub.kwonlyargs], real.kwonlyargs)

    def test_mypy_finds_a_mistake(self) -> None:
        script = self.make_directory() / "script.py"
        script.write_text(
            "from gi.repository.McpGLib import BlockingClient, Server\n"
            "@Server('a').tool(read_only=True)\n"
            "def f(x: int) -> int: return x\n"
            "f(BlockingClient(['a']).call_tool('f', timeout=1).text)\n"
        )
        done = self.run_program(
            *(support.SOURCE_ROOT / "tests/tools/run", "mypy", "--cache-dir", os.devnull),
            *("--python-executable", sys.executable, "--config-file", "", script),
            status=1,
        )
        self.assertRegex(done.stdout, r':4: error: .* type "str"; expected "int".*\nFound 1 error')
