# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Python clients on each kind of loop, and the GJS client."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import support
from support import PATIENCE, PYTHON_FIXTURE, GLib, McpGLib


class Blocking(support.TestCase):
    def test_threads_share_a_client(self) -> None:
        client = self.connect(PYTHON_FIXTURE)
        with ThreadPoolExecutor(4) as pool:
            replies = pool.map(lambda a: client.call_tool("add", {"a": a}), range(20))
        self.assertEqual([reply.data["total"] for reply in replies], list(range(10, 30)))

    def test_timeout_is_a_client_error(self) -> None:
        with self.assertRaises(GLib.Error) as caught:
            self.connect(PYTHON_FIXTURE).call_tool("hang", timeout=0.2)
        code = McpGLib.ClientError.TIMEOUT
        self.assertTrue(caught.exception.matches(McpGLib.client_error_quark(), code))

    def test_bad_targets(self) -> None:
        with self.assertRaisesRegex(ValueError, "not a URL"):
            McpGLib.BlockingClient("python3 server.py")
        with self.assertRaisesRegex(GLib.Error, "no-such-program"):
            McpGLib.BlockingClient(["no-such-program"]).ping()

    def test_interrupt_ends_a_call(self) -> None:
        previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGALRM, previous)
        client = self.connect(PYTHON_FIXTURE, timeout=3600)
        with self.assertRaises(KeyboardInterrupt):
            client.call_tool(
                "hang", on_progress=lambda *_: signal.setitimer(signal.ITIMER_REAL, 0.1)
            )
        client.ping()

    def test_interrupt_in_a_question_ends_the_call(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        client = self.connect(PYTHON_FIXTURE, on_form=lambda _: signal.raise_signal(signal.SIGINT))
        with self.assertRaises(KeyboardInterrupt):
            client.call_tool("interview")
        client.ping()
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)

    def test_async_callbacks(self) -> None:
        steps = []

        async def note(*step: Any) -> None:
            steps.append(step)

        async def block() -> None:
            client.call_tool("interview")

        client = self.connect(PYTHON_FIXTURE, on_form=note, timeout=PATIENCE)
        client.call_tool("count", on_progress=note)
        self.assertEqual(steps[0], (1, 2, "step 1"))
        with self.assertRaisesRegex(RuntimeError, "AsyncClient"):
            asyncio.run(block())

    def test_arguments_are_not_options(self) -> None:
        with self.assertRaisesRegex(TypeError, "'a'; arguments go in one dict"):
            self.connect(PYTHON_FIXTURE).call_tool("add", a=1, stall_timeout=1)

    def test_exception_of_a_callback_ends_its_call(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            self.connect(PYTHON_FIXTURE).call_tool("hang", on_progress=lambda done, *_: done / 0)


class Awaitable(support.TestCase):
    async def exercise(self, target: Any, **options: Any) -> None:
        async def fill_in(params: dict[str, Any]) -> Any:
            await asyncio.sleep(0.001)
            return {"name": "Ada"} if params["requestedSchema"]["properties"] else True

        async def note(*step: Any) -> None:
            steps.put_nowait(step)

        steps: asyncio.Queue[Any] = asyncio.Queue()
        options.update(on_form=fill_in, probe_timeout=PATIENCE)
        async with McpGLib.AsyncClient(target, **options) as client:
            replies = await asyncio.gather(*(client.call_tool("add", {"a": a}) for a in range(50)))
            self.assertEqual([reply.data["total"] for reply in replies], list(range(10, 60)))
            self.assertEqual((await client.call_tool("interview")).data, ["Ada", True, 1])
            self.assertEqual((await client.read_resource("test://text")).text, "plain")
            await client.call_tool("count", on_progress=note)
            self.assertEqual(await asyncio.wait_for(steps.get(), PATIENCE), (1, 2, "step 1"))
            with self.assertRaisesRegex(McpGLib.ToolError, "it broke"):
                await client.call_tool("throw")

    async def cancel(self) -> None:
        loop = asyncio.get_running_loop()
        started, cleaned = asyncio.Event(), asyncio.Event()

        def on_line(_client: Any, line: str) -> None:
            if line == "cleaned up":
                loop.call_soon_threadsafe(cleaned.set)

        async with asyncio.timeout(PATIENCE), McpGLib.AsyncClient(PYTHON_FIXTURE) as client:
            client.raw.connect("stderr-line", on_line)
            call = asyncio.create_task(
                client.call_tool("hang", on_progress=lambda *_: started.set())
            )
            await started.wait()
            call.cancel()
            await cleaned.wait()
            with self.assertRaises(asyncio.CancelledError):
                await call

    def test_on_a_plain_asyncio_loop(self) -> None:
        asyncio.run(self.exercise(PYTHON_FIXTURE))
        asyncio.run(self.cancel())

    def test_on_the_main_context(self) -> None:
        McpGLib.run(self.exercise(PYTHON_FIXTURE))
        McpGLib.run(self.cancel())

    def test_interrupt_lets_the_coroutine_clean_up(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cleaned = []

        async def main() -> None:
            try:
                asyncio.get_running_loop().call_later(0.01, signal.raise_signal, signal.SIGINT)
                await asyncio.sleep(PATIENCE)
            finally:
                await asyncio.sleep(0)
                cleaned.append(True)

        with self.assertRaises(KeyboardInterrupt):
            McpGLib.run(main())
        self.assertTrue(cleaned)

    def test_on_the_loop_of_pygobject(self) -> None:
        try:
            from gi.events import GLibEventLoop
        except ImportError:
            self.skipTest("needs PyGObject 3.50")

        loop = GLibEventLoop(GLib.MainContext.default())
        self.addCleanup(loop.close)
        loop.run_until_complete(self.exercise(PYTHON_FIXTURE))

    def test_url(self) -> None:
        _, url = self.start_http(PYTHON_FIXTURE)
        asyncio.run(self.exercise(url, headers={"Authorization": "Bearer secret"}))


class Gjs(support.TestCase):
    def exercise(self, *target: str) -> None:
        script = support.HERE / "client.js"
        done = self.run_program("gjs", "-m", script, *target)
        self.assertEqual((done.stdout, done.stderr), ("passed\n", ""))

    def test_conversions_and_mistakes(self) -> None:
        done = self.run_program("gjs", "-m", support.HERE / "mistakes.js")
        self.assertEqual(done.stdout, "passed\n")

    def test_command(self) -> None:
        self.exercise(*PYTHON_FIXTURE)

    def test_url(self) -> None:
        self.exercise(self.start_http(support.GJS_FIXTURE)[1])
