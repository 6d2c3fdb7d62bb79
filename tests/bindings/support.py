# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests of the bindings share."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gi

gi.require_version("McpGLib", "1")
from gi.repository import GLib, McpGLib

__all__ = ["GLib", "McpGLib"]

HERE = Path(__file__).resolve().parent
SOURCE_ROOT = HERE.parents[1]
BUILD_ROOT = Path(os.environ["MCP_BUILD_ROOT"])
CLI = str(BUILD_ROOT / "cli" / "mcp-glib")
SERVER = str(BUILD_ROOT / "server" / "mcp-glib-server")
PYTHON_FIXTURE = [sys.executable, str(HERE / "fixtures" / "server.py")]
GJS_FIXTURE = ["gjs", "-m", str(HERE / "fixtures" / "server.js")]
ERAS = ("2025-11-25", "2026-07-28")

# Only tells prompt from hung.
PATIENCE = 60


class TestCase(unittest.TestCase):
    def missing(self, what: str) -> None:
        if os.environ.get("CI") == "true":
            self.fail(f"{what} is missing")
        self.skipTest(f"{what} is missing")

    def need(self, program: str) -> None:
        if shutil.which(program) is None:
            self.missing(program)

    def make_directory(self) -> Path:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        return Path(directory.name)

    def run_program(self, *argv: Any, status: int = 0, **options: Any) -> Any:
        """Runs a program to its end, and checks its exit status."""
        self.need(str(argv[0]))
        options.setdefault("input", "")
        done = subprocess.run(argv, capture_output=True, text=True, timeout=4 * PATIENCE, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def start(self, argv: list[str], **options: Any) -> "subprocess.Popen[str]":
        self.need(argv[0])
        process = subprocess.Popen(argv, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_http(self, argv: list[str]) -> tuple["subprocess.Popen[str]", str]:
        """Starts a fixture on a free port with the token "secret", and gives its URL."""
        if os.environ["MCP_HAVE_HTTP"] != "true":
            self.skipTest("built without HTTP")
        process = self.start([*argv, "--http"], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL)
        assert process.stderr is not None
        return process, next(line for line in process.stderr if line.startswith("http")).strip()

    def connect(self, target: Any, **options: Any) -> Any:
        if isinstance(target, list):
            self.need(str(target[0]))
        # A server that is slow to start would otherwise be taken for one of the handshake era.
        client = McpGLib.BlockingClient(target, probe_timeout=PATIENCE, **options)
        self.addCleanup(client.close)
        return client

    def wait_until(self, condition: Callable[[], Any]) -> None:
        """Runs the main context until the condition holds."""
        expired: list[bool] = []
        timer = GLib.timeout_add_seconds(PATIENCE, lambda: expired.append(True))
        while not condition():
            self.assertFalse(expired, "The condition never held")
            GLib.MainContext.default().iteration(True)
        GLib.source_remove(timer)


def get_compiler_environment() -> dict[str, str]:
    """Lets pkg-config and PATH find what is in the build tree."""
    env = dict(os.environ)
    for name, directory in (("PKG_CONFIG_PATH", "meson-uninstalled"), ("PATH", "server")):
        env[name] = os.pathsep.join(filter(None, [str(BUILD_ROOT / directory), env.get(name)]))
    return env
