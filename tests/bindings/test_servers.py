# SPDX-License-Identifier: LGPL-2.1-or-later
"""A Python server and a GJS server have to behave alike."""

import json
import os
import signal
import subprocess
import sys
from typing import Any

import support
from gi.repository import Gio
from support import ERAS, PATIENCE, GLib, McpGLib


def session(*calls: tuple[str, dict[str, Any]]) -> str:
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    requests = [("initialize", hello)]
    for name, arguments in calls:
        params = {"name": name, "arguments": arguments, "_meta": {"progressToken": len(requests)}}
        requests.append(("tools/call", params))
    return "".join(
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
        for number, (method, params) in enumerate(requests)
    )


class Shared:
    """Keeps the loader from running the cases without a language."""

    class Cases(support.TestCase):
        fixture: list[str]
        example: list[str]
        raw: list[str]

        def failure(self, client: Any, *call: Any) -> Any:
            with self.assertRaises(McpGLib.ToolError) as caught:
                client.call_tool(*call)
            return caught.exception

        def watch_stderr(self, client: Any) -> list[str]:
            lines: list[str] = []
            client.raw.connect("stderr-line", lambda _, line: lines.append(line))
            return lines

        def test_example_answers_everything_before_it_exits(self) -> None:
            calls = [("sleep", {"ms": 300})] * 200 + [("echo", {"text": "héllo"})]
            done = self.run_program(*self.example, input=session(*calls))
            replies = {each["id"]: each for each in map(json.loads, done.stdout.splitlines())}
            texts = [replies[n + 1]["result"]["content"][0]["text"] for n in range(len(calls))]
            self.assertEqual(texts, ["done"] * 200 + ["héllo"])
            self.assertEqual(done.stderr, "")

        def test_typelib_works_with_and_without_the_layer(self) -> None:
            for env in ({}, {"PYTHONPATH": "", "GJS_PATH": ""}):
                client = self.connect(self.raw, env=env)
                self.assertEqual(client.call_tool("echo", {"text": "hi"}).text, "hi")
                self.assertEqual(self.failure(client, "echo").kind, "invalid_arguments")

        def test_tool_is_described(self) -> None:
            client = self.connect(self.fixture)
            tool = next(tool for tool in client.list_tools() if tool["name"] == "add")
            self.assertEqual((tool["title"], tool["description"]), ("Adder", "Adds two numbers"))
            self.assertEqual(tool["annotations"], {"readOnlyHint": True})
            self.assertEqual(tool["inputSchema"]["required"], ["a"])
            self.assertEqual(tool["outputSchema"]["properties"], {"total": {"type": "integer"}})
            self.assertEqual(client.raw.get_instructions(), "For tests")

        def test_values_convert(self) -> None:
            client = self.connect(self.fixture)

            def give(what: str) -> Any:
                return client.call_tool("give", {"what": what})

            self.assertEqual(client.call_tool("add", {"a": 1}).data, {"total": 11})
            self.assertEqual(give("nothing").contents, [])
            self.assertEqual(give("list").data, [1, "é", {"bytes": "AP8="}])
            self.assertEqual(give("bytes").blob, b"\0\xff")
            self.assertEqual(
                [b["type"] for b in give("blocks").contents], ["text", "image", "audio"]
            )
            self.assertEqual(give("blocks").blob, b"png")
            self.assertEqual(give("odd").text, "a\ufffdb\ufffd")
            self.assertIn("JSON", str(self.failure(client, "give", {"what": "nan"})))

        def test_bad_arguments_are_named(self) -> None:
            client = self.connect(self.fixture)
            for arguments, name in (({"a": []}, "a"), ({"a": 1, "extra": 1}, "extra")):
                failure = self.failure(client, "add", arguments)
                self.assertEqual(failure.kind, "invalid_arguments")
                self.assertIn(name, str(failure))

        def test_exception_is_an_error_result(self) -> None:
            client = self.connect(self.fixture)
            for tool in ("throw", "reject"):
                failure = self.failure(client, tool)
                self.assertEqual((failure.kind, str(failure)), ("failed", "TypeError: it broke"))
            failure = self.failure(client, "refuse")
            self.assertEqual((failure.kind, failure.details["owner"]), ("denied", "root"))
            self.assertTrue(client.call_tool("refuse", check=False).is_error)

        def test_printing_neither_corrupts_nor_blocks(self) -> None:
            unread, stderr = os.pipe()
            self.addCleanup(os.close, unread)
            self.addCleanup(os.close, stderr)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
            process = self.start(self.fixture, **pipes)
            output, _ = process.communicate(
                session(("shout", {}), *[("throw", {})] * 500), PATIENCE
            )
            self.assertEqual(len([json.loads(line) for line in output.splitlines()]), 502)

        def test_progress_and_log(self) -> None:
            for era in ERAS:
                steps: list[Any] = []
                logs: list[Any] = []
                self.connect(self.fixture, protocol_version=era).call_tool(
                    "count",
                    on_progress=lambda *step, steps=steps: steps.append(step),
                    on_log=lambda *entry, logs=logs: logs.append(entry),
                )
                self.assertEqual(steps[0], (1, 2, "step 1"))
                self.assertEqual(logs, [("notice", {"counted": 2})])

        def test_cancellation_reaches_the_handler(self) -> None:
            client = self.connect(self.fixture)
            lines = self.watch_stderr(client)
            cancellable = Gio.Cancellable()
            with self.assertRaises(GLib.Error):
                client.call_tool(
                    "hang", cancellable=cancellable, on_progress=lambda *_: cancellable.cancel()
                )
            self.wait_until(lambda: "cleaned up" in lines)

        def test_deadline_reaches_the_handler(self) -> None:
            client = self.connect(self.fixture)
            lines = self.watch_stderr(client)
            client.open()
            self.assertEqual(self.failure(client, "hurry").kind, "timeout")
            self.wait_until(lambda: "cleaned up" in lines)

        def test_signal_answers_what_is_pending(self) -> None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = self.start(self.fixture, **pipes)
            assert process.stdin and process.stdout and process.stderr
            process.stdin.write(session(("hang", {})))
            process.stdin.flush()
            next(line for line in process.stdout if "notifications/progress" in line)
            process.send_signal(signal.SIGINT)
            self.assertIn("shutdown", process.stdout.read())
            self.assertEqual(process.wait(PATIENCE), 0)
            self.assertEqual(
                process.stderr.read().replace("noise before run\n", ""), "cleaned up\n"
            )

        def test_asking(self) -> None:
            for era in ERAS:
                answers = iter([{"name": "Ada"}, True, None])
                client = self.connect(
                    self.fixture, protocol_version=era, on_form=lambda _, it=answers: next(it)
                )
                self.assertEqual(client.call_tool("interview").parse(list), ["Ada", True, 1])
                self.assertEqual(client.call_tool("interview").text, "refused")

        def test_asking_for_one_value(self) -> None:
            answers = iter([{"value": "Ada"}, {"value": 36}])
            client = self.connect(self.fixture, on_form=lambda _: next(answers))
            self.assertEqual(client.call_tool("introduce").data, ["Ada", 36])

        def test_several_questions_in_one_round(self) -> None:
            for era in ERAS:
                client = self.connect(
                    self.fixture,
                    protocol_version=era,
                    on_sampling=lambda _: "hi",
                    on_url=lambda params: params["url"] == "https://example.org/",
                    roots=["file:///a"],
                )
                self.assertEqual(
                    client.call_tool("survey").parse(list), ["hi", ["file:///a"], True]
                )

        def test_asking_a_client_that_cannot_answer(self) -> None:
            with self.assertRaisesRegex(GLib.Error, "elicitation"):
                self.connect(self.fixture).call_tool("interview")

        def test_task(self) -> None:
            client = self.connect(self.fixture)
            ids: list[str] = []
            reply = client.call_tool("work", on_task=lambda task, *_: ids.append(task))
            self.assertEqual(reply.text, ids[0])
            self.assertEqual(client.wait_task(ids[0]).text, ids[0])
            self.assertEqual(client.call_tool("work", allow_task=False).text, "inline")

        def test_resources(self) -> None:
            client = self.connect(self.fixture)
            self.assertEqual(len(client.list_resources()), 2)
            self.assertEqual(len(client.list_templates()), 1)
            self.assertEqual(
                client.read_resource("test://text").contents,
                [{"uri": "test://text", "mimeType": "text/plain", "text": "plain"}],
            )
            self.assertEqual(client.read_resource("test://blob").blob, b"\0\xff")
            reply = client.read_resource("test://red/users/a%20b")
            self.assertEqual(reply.parse(dict), {"team": "red", "name": "a b"})
            self.assertEqual(reply.contents[0]["mimeType"], "application/json")
            with self.assertRaisesRegex(GLib.Error, "No resource"):
                client.read_resource("test://red/users/nobody")

        def test_subscription(self) -> None:
            client = self.connect(self.fixture)
            updates: list[str] = []
            client.raw.connect("resource-updated", lambda _, uri: updates.append(uri))
            client.subscribe("test://text")
            client.call_tool("touch")
            self.wait_until(lambda: "test://text" in updates)

        def test_prompt(self) -> None:
            client = self.connect(self.fixture)
            (prompt,) = client.list_prompts()
            self.assertEqual([a.get("required", False) for a in prompt["arguments"]], [True, False])
            messages = client.get_prompt("review", {"code": "x"}).contents
            self.assertEqual(
                [(each["role"], each["content"]["text"]) for each in messages],
                [("user", "Be kind: x"), ("assistant", "Gladly")],
            )
            with self.assertRaisesRegex(GLib.Error, "tone.*harsh"):
                client.get_prompt("review", {"code": "x", "tone": "odd"})

        def test_completion(self) -> None:
            client = self.connect(self.fixture)
            template = "test://{team}/users/{name}"
            self.assertEqual(client.complete("review", "tone", "H"), ["harsh"])
            self.assertEqual(client.complete("review", "code"), [])
            self.assertEqual(client.complete(template, "team", "r"), ["red"])
            self.assertEqual(
                client.complete(template, "name", "a", filled={"team": "red"}), ["a1", "red"]
            )

        def test_http(self) -> None:
            process, url = self.start_http(self.fixture)
            client = self.connect(url, headers={"Authorization": "Bearer secret"})
            self.assertEqual(client.call_tool("add", {"a": 1, "b": 2}).data, {"total": 3})
            self.assertEqual(client.call_tool("count").text, "done")
            with self.assertRaises(GLib.Error):
                self.connect(url).ping()
            process.terminate()
            self.assertEqual(process.wait(PATIENCE), 0)


class Python(Shared.Cases):
    fixture = support.PYTHON_FIXTURE
    example = [sys.executable, str(support.SOURCE_ROOT / "examples/python/echo_server.py")]
    raw = [sys.executable, str(support.HERE / "fixtures/raw.py")]


class Gjs(Shared.Cases):
    fixture = support.GJS_FIXTURE
    example = ["gjs", "-m", str(support.SOURCE_ROOT / "examples/js/echo-server.js")]
    raw = ["gjs", "-m", str(support.HERE / "fixtures/raw.js")]

    def test_main_loop_that_stops_promises_is_named(self) -> None:
        client = self.connect([*self.fixture, "--own-loop"])
        self.assertIn("runAsync", str(self.failure(client, "count")))


class Vala(support.TestCase):
    def test_server_and_client(self) -> None:
        vapi_dir = support.BUILD_ROOT / "libmcp-glib" / "overrides"
        if not (vapi_dir / "libmcp-glib-1.vapi").exists():
            self.missing("The .vapi")

        program = self.make_directory() / "echo"
        self.run_program(
            *("valac", "--fatal-warnings", "--vapidir", vapi_dir, "-o", program),
            *("--pkg", "libmcp-glib-1", "--pkg", "gio-2.0", "--pkg", "json-glib-1.0"),
            support.HERE / "fixtures" / "echo.vala",
            cwd=program.parent,
            env=support.get_compiler_environment(),
        )
        self.assertEqual(self.run_program(program).stdout, "hello\ndenied\n")
