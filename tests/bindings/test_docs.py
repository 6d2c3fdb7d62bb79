# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the code in the guides. A block whose first line names a file starts it; others go on."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import support

sys.path.append(str(support.SOURCE_ROOT / "tests" / "common"))
from mcp_desktop import wait_until


class Docs(support.TestCase):
    def extract(self, page: str, language: str) -> Path:
        directory = self.make_directory()
        text = (support.SOURCE_ROOT / "docs" / page).read_text()
        files: dict[str, list[str]] = {}

        for block in re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            named = re.match(r"(?:#|//) ([\w.-]+\.\w+)\n", block)
            files.setdefault(named[1] if named else list(files)[-1], []).append(block)

        for name, blocks in files.items():
            # The line that runs a server is shown first, but has to come last.
            lines = "".join(blocks).splitlines(keepends=True)
            lines.sort(key=lambda line: line.endswith("server.run()\n") or "server.run();" in line)
            (directory / name).write_text("".join(lines))
        return directory

    def check_server(self, argv: list[str], directory: Path) -> None:
        client = self.connect(argv, cwd=directory, on_form=lambda _: True)
        self.assertEqual(client.call_tool("forecast", {"city": "Oslo"}).data["city"], "Oslo")
        self.assertEqual(client.call_tool("countdown", {"steps": 2}).text, "Lift-off")
        self.assertEqual(client.call_tool("forget", {"name": "todo"}).text, "Deleted")
        self.assertTrue(client.call_tool("forget", {"name": "todo"}, check=False).is_error)
        self.assertEqual(client.read_resource("notes://ideas").text, "Learn Vala")
        self.assertEqual(client.complete("notes://{name}", "name", "i"), ["ideas"])
        self.assertIn("short", client.get_prompt("summarize", {"text": "x"}).text)

    def check_application(self, argv: list[str], directory: Path) -> None:
        daemon = ["dbus-daemon", "--session", "--nofork", "--print-address"]
        bus = self.start([*daemon, f"--address=unix:dir={directory}"], stdout=subprocess.PIPE)
        assert bus.stdout is not None
        env = {**os.environ, "DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip()}

        app = self.start(argv, cwd=directory, env=env, stdout=subprocess.PIPE)
        self.run_program("gdbus", "wait", "--session", "org.example.Player", env=env)
        for tool, text in (("shuffle", "Done\n"), ("playing", "Nothing\n")):
            done = self.run_program(support.CLI, "call", tool, "--app=org.example.Player", env=env)
            self.assertEqual(done.stdout, text)
        app.terminate()
        self.assertEqual(app.communicate()[0], "Ready\n")

    def test_python(self) -> None:
        directory = self.extract("python.md", "python")
        self.check_server([sys.executable, "notes.py"], directory)
        self.check_application([sys.executable, "player.py"], directory)
        for script in ("blocking.py", "awaiting.py", "larger.py"):
            done = self.run_program(sys.executable, script, cwd=directory)
            self.assertEqual(done.stdout, "5\n")

    def test_javascript(self) -> None:
        directory = self.extract("javascript.md", "js")
        self.check_server(["gjs", "-m", "notes.js"], directory)
        self.check_application(["gjs", "-m", "player.js"], directory)
        for script in ("client.js", "larger.js"):
            self.assertEqual(self.run_program("gjs", "-m", script, cwd=directory).stdout, "5\n")

    def test_host(self) -> None:
        directory = self.extract("host.md", "python")
        entry = {"command": str(support.SERVER), "args": ["--plugin=diagnostics"]}
        (directory / "mcp.json").write_text(json.dumps({"mcpServers": {"demo": entry}}))
        done = self.run_program(sys.executable, "host.py", cwd=directory)
        self.assertEqual(done.stdout.splitlines()[-2:], ["Allowing demo__echo", "Hello"])

    def test_scripts(self) -> None:
        for page, tool, arguments, text in (
            ("../README.md", "count_words", {"text": "a b"}, "2"),
            ("tutorial.md", "roll", {"sides": 1}, "You rolled 1"),
        ):
            client = self.connect([support.SERVER, "--plugin-dir", self.extract(page, "python")])
            wait_until(client.list_tools)
            self.assertEqual(client.call_tool(tool, arguments).text, text)
