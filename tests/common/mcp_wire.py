# SPDX-License-Identifier: LGPL-2.1-or-later
"""A plain client on stdio, which changes nothing that it sends or reads, and its counterparts."""

import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

HANDSHAKE = "2025-11-25"
STATELESS = "2026-07-28"
PREFIX = "io.modelcontextprotocol/"
PATIENCE = 120
ASIDE = b'"id":"aside"'


class Number(Decimal):
    """A JSON number with every digit that it was written with."""


def dumps(value):
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dumps, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def loads(text):
    return json.loads(text, parse_float=Number)


class Client:
    """answers has the result for each method that the server may ask with."""

    def __init__(self, argv, revision=HANDSHAKE, capabilities=None, answers=None, env=None):
        self.revision = revision
        self.capabilities = capabilities or {}
        self.answers = answers or {}
        self.heard = []
        self.last_id = 0
        self.lines = queue.Queue()
        self.pongs = queue.Queue()
        self.process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={**os.environ, **(env or {})}
        )
        threading.Thread(target=self.read, daemon=True).start()

    def __enter__(self):
        info = {"name": "wire", "version": "1"}
        self.meta = {}
        if self.revision == STATELESS:
            self.meta[PREFIX + "protocolVersion"] = STATELESS
            self.meta[PREFIX + "clientCapabilities"] = self.capabilities
            self.meta[PREFIX + "clientInfo"] = info
            self.opening = self.request("server/discover")["result"]
        else:
            opening = {"protocolVersion": self.revision, "capabilities": self.capabilities}
            self.opening = self.request("initialize", **opening, clientInfo=info)["result"]
            self.send(method="notifications/initialized")
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def read(self):
        for line in self.process.stdout:
            (self.pongs if ASIDE in line[:40] else self.lines).put(line)
        self.lines.put(b"")

    def send(self, **message):
        self.process.stdin.write(dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ping_aside(self):
        """For another thread than the one that makes the requests."""
        self.send(id="aside", method="ping")
        self.pongs.get(timeout=PATIENCE)

    def receive(self):
        """Answers what the server asks, and notes all but responses in heard."""
        line = self.lines.get(timeout=PATIENCE)
        assert line, "the server has closed its output"
        message = loads(line)
        if "method" in message:
            self.heard.append((message["method"], message.get("params")))
            if "id" in message:
                self.send(id=message["id"], result=self.answers.get(message["method"], {}))
        return message

    def begin(self, method, **params):
        """Sends a request, and gives its id."""
        self.last_id += 1
        if meta := {**self.meta, **params.get("_meta", {})}:
            params["_meta"] = meta
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def begin_call(self, tool, /, **arguments):
        return self.begin("tools/call", name=tool, arguments=arguments)

    def collect(self, *ids):
        """The responses to those requests by id, in the order in which they come."""
        responses = {}
        while len(responses) < len(ids):
            if "method" not in (message := self.receive()) and message["id"] in ids:
                responses[message["id"]] = message
        return responses

    def request(self, method, **params):
        """The response without its envelope, after any rounds of questions."""
        [message] = self.collect(self.begin(method, **params)).values()
        result = message.get("result", {})
        if result.get("resultType") != "input_required":
            return {key: message[key] for key in ("result", "error") if key in message}

        asked = result.get("inputRequests", {})
        self.heard += [(each["method"], each.get("params")) for each in asked.values()]
        params["inputResponses"] = {
            key: self.answers[each["method"]] for key, each in asked.items()
        }
        if "requestState" in result:
            params["requestState"] = result["requestState"]
        return self.request(method, **params)

    def tools(self):
        listed = self.request("tools/list")["result"]["tools"]
        return {tool["name"]: tool for tool in listed}

    def call(self, tool, /, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)


@contextmanager
def serve(server, folder, manifests, *flags, **options):
    """A client of mcp-glib-server, with a plugin for each of the manifests, by name."""
    (folder / "plugins").mkdir(exist_ok=True)
    for name, manifest in manifests.items():
        (folder / "plugins" / f"{name}.json").write_text(json.dumps(manifest))
    argv = [server, "--plugin-dir", folder / "plugins", "--state-dir", folder / "state", *flags]
    with Client([*argv, "--no-call-log"], **options) as client:
        yield client


def text_of(reply):
    return "".join(item.get("text", "") for item in reply["result"]["content"])


def value_of(reply):
    assert not reply["result"].get("isError"), reply
    return reply["result"]["structuredContent"]


def failure_of(reply):
    """The kind of a failure, and its message."""
    assert reply["result"].get("isError"), reply
    failure = loads(reply["result"]["content"][0]["text"])
    return f"{failure['error']}: {failure['message']}"


@contextmanager
def recorder(reply=lambda request: (200, {"Content-Type": "application/json"}, b"{}"), tls=None):
    """An HTTP server on loopback, as its URL and the list of the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(
                SimpleNamespace(
                    method=self.command, path=self.path, headers=self.headers, body=body
                )
            )
            status, headers, body = reply(requests[-1])
            self.send_response_only(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    for method in "GET", "POST", "PUT", "PATCH", "DELETE":
        setattr(Handler, f"do_{method}", Handler.answer)

    class Server(ThreadingHTTPServer):
        request_queue_size = 1024

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls is not None:
            server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", requests
        server.shutdown()
