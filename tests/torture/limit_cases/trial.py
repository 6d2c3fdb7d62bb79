# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the cases share: their table, programs whose CPU time is counted, and awkward input."""

import contextlib
import json
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HUNG_SECONDS = 120
MIB = 1 << 20
HANDSHAKE = "2025-11-25"
STATELESS = "2026-07-28"
SERVER = "server/mcp-glib-server"
FIXTURE = "tests/integration/server/fixture-server"


@dataclass
class Case:
    name: str
    run: Callable
    size: int
    refusal: str | None
    needs: str | None


CASES = []


def case(size, refusal=None, needs=None):
    """Add a case. With the words of a refusal, its size is a limit."""

    def add(function):
        name = f"{function.__module__.rpartition('.')[2]}/{function.__name__.replace('_', '-')}"
        CASES.append(Case(name, function, size, refusal, needs))
        return function

    return add


def dumps(value):
    return json.dumps(value, separators=(",", ":"))


def colliding(count):
    """Different strings that have the same g_str_hash()."""
    width = max(count - 1, 1).bit_length()
    return [f"{i:0{width}b}".replace("0", "aq").replace("1", "bP") for i in range(count)]


def pad(text, size, unit="x"):
    """Replace the @ in an ASCII text with whole units, and add spaces up to the size."""
    room = max(size - len(text) + 1, 0)
    return text.replace("@", unit * (room // len(unit))).ljust(size)


def find_refusal(replies):
    for reply in replies:
        if "error" in reply or reply.get("result", {}).get("isError"):
            return dumps(reply)
    return None


class Program:
    """A child whose output is always read."""

    def __init__(self, argv, folder, stream="stdout"):
        self.process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if stream != "stderr" else subprocess.DEVNULL,
            stderr={"stderr": subprocess.PIPE, "both": subprocess.STDOUT}.get(
                stream, subprocess.DEVNULL
            ),
            cwd=folder,
            env={**os.environ, "G_DEBUG": "fatal-criticals", "LC_ALL": "C.UTF-8"},
        )
        self.lines = queue.SimpleQueue()
        self.cpu_seconds = 0
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        with self.process.stdout or self.process.stderr as stream:
            for line in stream:
                self.lines.put(line)
        self.lines.put(b"")

    def read_line(self):
        try:
            return self.lines.get(timeout=HUNG_SECONDS).decode(errors="replace")
        except queue.Empty:
            self.process.kill()
            raise AssertionError("hung") from None

    def finish(self):
        """End its input, and return the rest of its output once it has exited."""
        if self.process.returncode is not None:
            return ""
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        output = "".join(iter(self.read_line, ""))
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = os.waitstatus_to_exitcode(status)
        self.cpu_seconds = usage.ru_utime + usage.ru_stime
        assert self.process.returncode >= 0, f"died of signal {-self.process.returncode}"
        return output


class Session:
    """Raw JSON-RPC with a server on stdio."""

    def __init__(self, program, revision):
        self.program = program
        self.meta = {}
        self.last_id = 0
        able = {"elicitation": {"form": {}}, "extensions": {"io.modelcontextprotocol/tasks": {}}}
        if revision == STATELESS:
            self.meta["io.modelcontextprotocol/protocolVersion"] = revision
            self.meta["io.modelcontextprotocol/clientCapabilities"] = able
        else:
            self.ask(self.request("initialize", protocolVersion=revision, capabilities=able))

    def request(self, method, request_id=None, meta=None, **params):
        self.last_id += 1
        if meta or self.meta:
            params["_meta"] = {**self.meta, **(meta or {})}
        identifier = self.last_id if request_id is None else request_id
        return dumps({"jsonrpc": "2.0", "id": identifier, "method": method, "params": params})

    def call(self, tool, request_id=None, meta=None, **arguments):
        return self.request("tools/call", request_id, meta, name=tool, arguments=arguments)

    def call_with_text(self, tool, arguments):
        return self.call(tool).replace('"arguments":{}', f'"arguments":{arguments}')

    def send(self, *lines):
        self.program.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.program.process.stdin.flush()

    def receive(self):
        """Return the next message, but for news of a plugin that loaded late."""
        while line := self.program.read_line():
            message = json.loads(line)
            if "method" not in message or not message["method"].endswith("/list_changed"):
                return message
        raise AssertionError("the server has gone")

    def ask(self, line):
        self.send(line)
        return self.receive()

    def attempt(self, *lines):
        """Send requests that are all answered, and return the first refusal."""
        self.send(*lines)
        return find_refusal([self.receive() for _ in lines])

    def sync(self):
        """Return what the server says before it answers a request that waits its turn."""
        method = "server/discover" if self.meta else "resources/unsubscribe"
        self.send(self.request(method, "sync", uri="none:"))
        messages = []
        while (message := self.receive()).get("id") != "sync":
            messages.append(message)
        return messages

    def cancel(self, ids):
        notification = {"jsonrpc": "2.0", "method": "notifications/cancelled"}
        self.send(*(dumps({**notification, "params": {"requestId": each}}) for each in ids))


class Trial(contextlib.ExitStack):
    """One run of a case, in a folder of its own."""

    def __init__(self, build):
        super().__init__()
        self.build = build
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="mcp-trial-")))
        self.programs = []

    @property
    def cpu_seconds(self):
        return sum(program.cpu_seconds for program in self.programs)

    def start(self, path, *arguments, stream="stdout"):
        program = Program([self.build / path, *arguments], self.folder, stream)
        self.programs.append(program)
        self.callback(program.finish)
        return program

    def run(self, path, *arguments):
        """Run a program to its end, and return its output if it failed."""
        program = self.start(path, *arguments, stream="both")
        output = program.finish()
        return output if program.process.returncode != 0 else None

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else dumps(content))
        return path

    def fixture(self, *properties, revision=HANDSHAKE):
        return Session(self.start(FIXTURE, "timeout=600", "drain-timeout=0", *properties), revision)

    def serve(self, manifest, *flags, revision=HANDSHAKE):
        plugin = self.write("plugin.json", manifest)
        flags = ["--plugin", plugin, "--state-dir", self.folder / "state", "--no-watch", *flags]
        return Session(self.start(SERVER, "--timeout=600", "--drain-timeout=0", *flags), revision)
