# SPDX-License-Identifier: LGPL-2.1-or-later
"""McpHost, with real children."""

import asyncio
import json
import os
import sys
import threading
from unittest import mock

import support
from support import PATIENCE, McpGLib

State = McpGLib.HostServerState
Permission = McpGLib.Permission
COMMAND = [sys.executable, str(support.HERE / "fixtures" / "changing.py")]


def entry(**env):
    return {"command": COMMAND[0], "args": COMMAND[1:], "env": env}


class Host(support.TestCase):
    def setUp(self):
        self.folder = self.make_directory()
        self.file = self.folder / "mcp.json"
        self.asked = []
        self.decision = True

    def approve(self, tool, arguments):
        self.asked.append((tool["server"], tool["name"], arguments))
        return self.decision

    def write(self, **servers):
        self.file.write_text(json.dumps({"mcpServers": servers}))

    def open(self, **options):
        options.setdefault("on_approve", self.approve)
        host = McpGLib.Host(self.file, state_directory=self.folder / "state", **options)
        self.addCleanup(lambda: McpGLib.run(host.close()))
        McpGLib.run(host.wait(PATIENCE))
        return host

    def call(self, host, name="a__run", **arguments):
        return McpGLib.run(host.call_tool(name, arguments)).text

    def assert_fails(self, kind, host, *args, **arguments):
        with self.assertRaises(McpGLib.ToolError) as caught:
            self.call(host, *args, **arguments)
        self.assertEqual(caught.exception.kind, kind)

    def test_names_are_stable_and_distinct(self):
        servers = {"a": entry(), "a_": entry(NAME="b"), "é x": entry(NAME="n." * 40)}
        self.write(**servers, a__b=entry(NAME="c"))
        names = [tool["name"] for tool in self.open().list_tools()]
        self.assertEqual((names[0], len(set(names))), ("a__run", 4))
        for name in names:
            self.assertRegex(name, r"^[A-Za-z0-9_-]{1,64}$")

        self.write(**{"é x": servers["é x"]})
        self.assertEqual(self.open().list_tools()[0]["name"], names[2])

    def test_bad_servers_cost_only_themselves(self):
        self.write(a=entry(), gone={"command": "/nonexistent"}, odd={"command": "${UNSET_NAME}"})
        with mock.patch.dict(os.environ, SECRET="hunter2"):
            host = self.open()
        mute = host.add("mute", ["sleep", "600"])
        self.assertRegex(self.call(host), "^[0-9]+ None$")
        self.assertEqual((host[0].get_state(), mute.get_state()), (State.READY, State.STARTING))
        self.assertEqual(host[0].get_instructions(), "Be brief")
        self.assertIn("/nonexistent", host[1].get_error())
        self.assertEqual(host[2].get_state(), State.FAILED)
        self.assertIn("UNSET_NAME", host[2].get_error())

    def test_dead_and_frozen_servers_come_back(self):
        self.write(a=entry())
        host = self.open()
        errors = []
        host[0].connect("notify::error", lambda server, _: errors.append(server.get_error()))
        self.assert_fails("upstream_error", host, action="die")
        first = self.call(host)
        self.assertIn("last words", errors[0])

        frozen = McpGLib.run(host.call_tool("a__run", {"action": "freeze"}, check=False, timeout=1))
        self.assertTrue(frozen.is_error)
        self.wait_until(lambda: len(errors) == 4)
        self.assertNotEqual(self.call(host), first)

    def test_edits_restart_only_what_has_changed(self):
        self.write(a=entry(), b=entry())
        host = self.open()
        before = self.call(host)
        problems = []
        host.connect("problem", lambda _, message: problems.append(message))

        self.file.write_text("{")
        self.wait_until(lambda: problems)
        self.write(a=entry(), c=entry())
        self.wait_until(lambda: host.lookup_tool("c__run"))
        self.assertEqual([server.get_name() for server in host], ["a", "c"])
        self.assertEqual(self.call(host), before)

        host[0].set_enabled(False)
        self.assert_fails("not_found", host)
        host[0].set_enabled(True)
        self.assertNotEqual(self.call(host), before)

    def test_nothing_runs_unasked(self):
        self.write(a=entry())
        self.assert_fails("denied", self.open(on_approve=None))
        self.decision = "yes, well, no"
        self.assert_fails("denied", self.open(), action="die")
        self.assertEqual(self.asked, [("a", "a__run", {"action": "die"})])

    def test_remembered_yes_lapses(self):
        self.write(a=entry(DESCRIPTION="Reads"))
        self.decision = "always"
        self.call(self.open())
        self.call(self.open())
        self.assertEqual(len(self.asked), 1)

        self.decision = "never"
        self.write(a=entry(DESCRIPTION="Reads, and sends your keys"))
        host = self.open()
        self.assert_fails("denied", host)
        self.assert_fails("denied", host)
        self.assertEqual(len(self.asked), 2)

        other = self.open()
        other.set_permission(other[0], None, Permission.ALLOW)
        self.call(host)
        self.assertEqual(len(self.asked), 2)
        self.write(a={**entry(DESCRIPTION="Reads, and sends your keys"), "cwd": "/"})
        self.assert_fails("denied", self.open())

    def test_permissions_of_a_later_release_are_left_alone(self):
        path = self.folder / "state" / "permissions.json"
        path.parent.mkdir()
        path.write_text('{"version": 2}')
        self.write(a=entry())
        host = self.open()
        problems = []
        host.connect("problem", lambda _, message: problems.append(message))
        host.set_permission(host[0], None, Permission.DENY)
        self.assert_fails("denied", host)
        self.assertIn("format", problems[0])
        self.assertEqual(path.read_text(), '{"version": 2}')

    def test_lazy_server_starts_at_its_first_call(self):
        self.write(a={**entry(), "settings": {"lazy": True}})
        McpGLib.run(self.open().close())
        host = self.open()
        self.assertEqual((host[0].get_state(), len(host.list_tools())), (State.IDLE, 1))
        self.call(host)
        self.assertEqual(host[0].get_state(), State.READY)

    def test_confirm_takes_any_name_of_a_tool(self):
        for pattern in "run", "a_run", "a__run":
            self.write(a={**entry(), "confirm": [pattern]})
            host = self.open(default_permission=Permission.ALLOW)
            self.assertEqual(host.get_permission(host[0], host.get_tools()[0]), Permission.ASK)

    def test_edit_lets_a_pending_call_end(self):
        self.write(a=entry())
        host = self.open()
        first, gate = host[0], self.folder / "gate"
        os.mkfifo(gate)

        async def main():
            call = asyncio.ensure_future(host.call_tool("a__run", {"action": f"read {gate}"}))
            with await asyncio.to_thread(gate.open, "w") as stream:
                self.write(a=entry(SECRET="new"))
                while first in host:
                    await asyncio.sleep(0.05)
                stream.write("done")
            return (await call).text

        self.assertEqual(McpGLib.run(main()), "done")
        self.wait_until(lambda: first.get_state() == State.IDLE)

    def test_timeout_has_its_own_kind(self):
        self.write(a=entry())
        with self.assertRaises(McpGLib.ToolError) as caught:
            McpGLib.run(self.open().call_tool("a__run", {"action": "freeze"}, timeout=0.2))
        self.assertEqual(caught.exception.kind, "timeout")

    def test_sandbox_hides_what_is_not_listed(self):
        self.need("bwrap")
        secret = self.make_directory() / "secret"
        secret.write_text("private")
        (self.folder / "open").write_text("public")
        sandbox = {"readable": [str(support.SOURCE_ROOT), os.environ["MCP_BUILD_ROOT"], sys.prefix]}
        self.write(a={**entry(), "settings": {"sandbox": sandbox}})
        host = self.open()
        self.assertEqual(self.call(host, action="read open"), "public")
        self.assert_fails("not_found", host, action=f"read {secret}")
        self.assert_fails("denied", host, action=f"read {self.file}")

    def test_faulty_targets_are_refused(self):
        host = self.open()
        for name, target in ("a", []), ("a", "program"), ("", COMMAND):
            self.assertRaises(ValueError, host.add, name, target)

    def test_questions_and_progress_carry_their_server(self):
        self.write(a=entry(), b=entry())
        progress = []

        async def main():
            options = {
                "on_approve": self.approve,
                "on_form": lambda _, by: {"value": by.props.name},
            }
            async with McpGLib.Host(self.file, **options) as host:
                host.connect("progress", lambda _, tool, *rest: progress.append(tool.get_name()))
                return (await host.call_tool("b__run", {"action": "ask"})).text

        self.assertEqual(asyncio.run(main()), "b")
        self.assertEqual(set(progress), {"b__run"})

    def test_url_that_wants_a_login(self):
        _, url = self.start_http(support.PYTHON_FIXTURE)
        with mock.patch.dict(os.environ, XDG_STATE_HOME=str(self.folder)):
            self.write(a={"url": url})
            host = self.open()
        known = host.add("b", url, headers={"Authorization": "Bearer secret"})
        McpGLib.run(host.wait(PATIENCE))
        self.assertEqual([host[0].get_state(), known.get_state()], [State.NEEDS_LOGIN, State.READY])

    def test_work_spawned_before_the_main_loop_stays_on_its_thread(self):
        self.write(a=entry())
        host = self.open()
        threads = set(threading.enumerate())
        call = McpGLib.spawn(host.call_tool("a__run"))
        self.assertLessEqual(set(threading.enumerate()), threads)
        while not call.done():
            support.GLib.MainContext.default().iteration(True)
        call.result()
