# SPDX-License-Identifier: LGPL-2.1-or-later
"""A real mcp-glib-server with every kind of plugin, and a ledger of what it owes."""

import json
import os
import random
import selectors
import socket
import subprocess
import tempfile
import time
from pathlib import Path

HUNG_SECONDS = 60
STATELESS = "2026-07-28"
REVISIONS = ["2024-11-05", "2025-06-18", "2025-11-25", STATELESS, STATELESS]
TOOLS = {"echo", "run_command", "work", "far_echo", "apart_echo"}


def processes():
    """Yield the id, parent, state and command line with environment of every process."""
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            state, parent = (entry / "stat").read_text().rpartition(")")[2].split()[:2]
            text = (entry / "cmdline").read_bytes() + (entry / "environ").read_bytes()
        except OSError:
            continue
        yield int(entry.name), int(parent), state, text


def barrier(stateless):
    """A request that is answered at any load, and that unlike a ping waits for its turn."""
    return ("server/discover", {}) if stateless else ("resources/unsubscribe", {"uri": "none:"})


class Rig:
    """Speaks raw JSON-RPC to the server, and fails on any message that it should not get."""

    def __init__(self, build, rng, flags=()):
        self.rng = rng
        self.revision = rng.choice(REVISIONS)
        # A duration for sleep(1), so that it shows in commands, which get no environment.
        self.marker = f"900.{random.SystemRandom().randrange(10**12)}"
        self.folder = tempfile.TemporaryDirectory(prefix="mcp-torture-")
        self.plugins = Path(self.folder.name, "plugins")
        self.plugins.mkdir()
        self.manifests = {
            "own": {"module": "diagnostics", "timeout": 0.3},
            "shell": {"module": "exec", "settings": {"shell": True, "kill_timeout": 0.2}},
            "work": {"module": f"{build}/tests/integration/state/work.so", "max_concurrency": 8},
            "far": {"command": f"{build}/examples/c/echo-server", "prefix": "far_", "timeout": 2},
            "apart": {"module": "diagnostics", "isolate": True, "prefix": "apart_", "timeout": 2},
        }
        for name in self.manifests:
            self.write_manifest(name)

        self.owed = {}  # id → the text that a success must have, or None
        self.cancelled = {}  # id → the first id that was sent after its cancellation
        self.replies = {}  # of the ids in self.wanted
        self.wanted = set()
        self.last_id = 0
        self.n_answers = 0
        self.unsent = bytearray()
        self.received = b""
        self.ended = False
        self.reading = True
        self.spawn(build, flags)

        if self.revision != STATELESS:
            self.request("initialize", {"protocolVersion": self.revision, "capabilities": {}})
        self.wait(lambda: self.list_tools() >= TOOLS, "every plugin loaded")

    def list_tools(self):
        return {tool["name"] for tool in self.request("tools/list", {})["result"]["tools"]}

    def spawn(self, build, flags):
        if self.rng.random() < 0.5:
            ends = [[end.detach() for end in socket.socketpair()] for _ in range(2)]
        else:
            ends = [os.pipe(), os.pipe()]
        (its_input, self.output), (self.input, its_output) = ends
        self.log = Path(self.folder.name, "log")
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [f"{build}/server/mcp-glib-server", "--plugin-dir", self.plugins]
                + ["--state-dir", f"{self.folder.name}/state", "--drain-timeout", "1", *flags],
                stdin=its_input,
                stdout=its_output,
                stderr=log,
                env={**os.environ, "TORTURE": self.marker, "G_DEBUG": "fatal-criticals"},
            )
        os.close(its_input)
        os.close(its_output)
        os.set_blocking(self.output, False)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind is not None:
            lines = self.log.read_text(errors="replace").splitlines()
            print("\n".join([f"# {line}" for line in lines if "outcome=" not in line][-40:]))
        self.process.kill()
        self.process.wait()
        self.close_input()
        self.close_output()
        self.folder.cleanup()

    def write_manifest(self, name, text=None):
        draft = Path(self.folder.name, "draft")
        draft.write_text(text or json.dumps(self.manifests[name]) + " " * self.rng.randrange(99))
        draft.replace(self.plugins / f"{name}.json")

    def send(self, method, params, text=None):
        self.last_id += 1
        meta = params.setdefault("_meta", {})
        meta["progressToken"] = self.last_id
        if self.revision == STATELESS:
            meta["io.modelcontextprotocol/protocolVersion"] = STATELESS
            meta["io.modelcontextprotocol/clientCapabilities"] = {}
        self.owed[self.last_id] = text
        self.write({"id": self.last_id, "method": method, "params": params})
        return self.last_id

    def call(self, tool, arguments, text=None):
        return self.send("tools/call", {"name": tool, "arguments": arguments}, text)

    def write(self, message):
        self.unsent += json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"

    def cancel(self, request):
        if request in self.owed:
            self.cancelled.setdefault(request, self.last_id + 1)
        self.write({"method": "notifications/cancelled", "params": {"requestId": request}})

    def request(self, method, params):
        request = self.send(method, params)
        self.wanted.add(request)
        self.wait(lambda: request in self.replies, f"the answer to {method}")
        self.wanted.remove(request)
        return self.replies.pop(request)

    def ping(self):
        """Once this is answered, the server has read all that came before it."""
        reply = self.request(*barrier(self.revision == STATELESS))
        assert "result" in reply, reply
        for request, next_id in list(self.cancelled.items()):
            if next_id <= reply["id"]:
                del self.cancelled[request]
                self.owed.pop(request, None)

    def take(self, message):
        if "method" in message:
            token = message.get("params", {}).get("progressToken")
            assert token is None or token in self.owed, f"progress out of turn: {message}"
            return

        assert message["id"] in self.owed, f"an answer that is not owed: {message}"
        text = self.owed.pop(message["id"])
        self.n_answers += 1
        if message["id"] in self.wanted:
            self.replies[message["id"]] = message
        if text is not None and not message.get("result", {"isError": True}).get("isError"):
            assert message["result"]["content"][0]["text"] == text, f"not {text}: {message}"

    def pump(self, seconds):
        with selectors.PollSelector() as selector:
            if self.unsent and self.output is not None:
                selector.register(self.output, selectors.EVENT_WRITE)
            if self.reading and not self.ended:
                selector.register(self.input, selectors.EVENT_READ)
            ready = [key.fd for key, _ in selector.select(seconds)]

        if self.output in ready:
            del self.unsent[: os.write(self.output, self.unsent[: self.rng.randint(1, 65536)])]
        if self.input in ready:
            chunk = os.read(self.input, 1 << 20)
            self.ended = not chunk
            *lines, self.received = (self.received + chunk).split(b"\n")
            for line in lines:
                self.take(json.loads(line))

    def wait(self, condition, what):
        limit = time.monotonic() + HUNG_SECONDS
        while not condition():
            assert time.monotonic() < limit, f"hung before {what}; owed: {list(self.owed)[:20]}"
            self.pump(0.02)

    def run_for(self, seconds):
        limit = time.monotonic() + seconds
        while (left := limit - time.monotonic()) > 0:
            self.pump(left)

    def close_input(self):
        if self.output is not None:
            os.close(self.output)
        self.output = None

    def close_output(self):
        if self.input is not None:
            os.close(self.input)
        self.input = None
        self.ended = True

    def settle(self):
        self.ping()
        self.wait(lambda: not self.owed, "every answer")

    def children(self):
        return [(pid, text) for pid, parent, _, text in processes() if parent == self.process.pid]

    def check_nothing_left(self):
        marker = self.marker.encode()
        self.wait(
            lambda: not any(marker in text for *_, state, text in processes() if state != "Z"),
            "the last process ended",
        )
