# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real work, each kind beside its reference. Usage: work.py BUILD-DIR [PART…]. Prints tables."""

import http.client
import itertools
import json
import os
import resource
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import mcp_heavy
from mcp_desktop import wait_until
from mcp_tap import SOURCE, need_tool
from mcp_wire import HANDSHAKE, STATELESS

BUILD = Path(sys.argv[1])
SERVER = BUILD / "server/mcp-glib-server"
ECHO = str(BUILD / "examples/c/echo-server")
ROUNDS = 5
SECONDS = 0.5
FASTMCP = """
import sys
from fastmcp.server import create_proxy
proxy = create_proxy({"mcpServers": {"a": {"command": sys.argv[1]}}})
proxy.run(show_banner=False, log_level="ERROR")
"""
NGINX = """daemon off; master_process off; pid pid; events {{}}
http {{ access_log off; keepalive_requests 1000000;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
  uwsgi_temp_path t; scgi_temp_path t;
  server {{ listen 127.0.0.1:{port}; default_type application/json; return 200 '{{"a": 1}}'; }} }}
"""


def start(*argv, stop=signal.SIGTERM, **options):
    process = stack.enter_context(subprocess.Popen(argv, **options))
    stack.callback(process.send_signal, stop)
    return process


def serve(manifest, *flags):
    home = Path(tempfile.mkdtemp(dir=folder))
    (home / "a.json").write_text(json.dumps(manifest))
    argv = [SERVER, "--plugin", home / "a.json", "--state-dir", home, "--no-call-log", *flags]
    return Caller(argv)


def find_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect(port):
    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(listens)
    return http.client.HTTPConnection("127.0.0.1", port)


def fetch(connection, *request):
    connection.request(*request)
    response = connection.getresponse()
    assert response.read() and response.status == 200


def check(reply):
    assert not reply["result"].get("isError"), reply


class Caller:
    """A client that does as little as it can, so that what is measured is the server."""

    def __init__(self, argv, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 65536}
        self.process = start(*argv, env={**os.environ, **(env or {})}, **pipes)
        self.ids = itertools.count()
        info = {"name": "bench", "version": "1"}
        opening = {"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": info}
        self.request("initialize", opening)
        self.process.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        wait_until(lambda: self.request("tools/list", {})["result"]["tools"])

    def request(self, method, *all_params):
        """Sends the requests together, and gives the last reply."""
        for params in all_params:
            message = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
            self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

        for _ in all_params:
            while "id" not in (reply := json.loads(self.process.stdout.readline())):
                pass
            check(reply)
        return reply

    def call(self, tool, **arguments):
        self.request("tools/call", {"name": tool, "arguments": arguments})


def send_64(client, tool, make_arguments):
    client.request("tools/call", *[{"name": tool, **make_arguments()} for _ in range(64)])


def cpu_clock(client):
    """Of all threads of that process, and of none of its children."""
    return lambda: time.clock_gettime((~client.process.pid << 3) | 2)


def measure(*jobs):
    """The median microseconds of each job: a function, and the clock to read. They take turns."""

    def run_round(function, clock):
        count, begun, end = 0, clock(), time.monotonic() + SECONDS
        while time.monotonic() < end:
            function()
            count += 1
        return (clock() - begun) / count * 1e6

    rounds = [[run_round(*job) for job in jobs] for _ in range(ROUNDS + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def row(work, ours, reference, name):
    print(f"| {work} | {ours:,.1f} | {reference:,.1f} | {name} | {ours / reference:.1f}× |")


def proxies():
    clients = {
        "direct": serve({"module": "diagnostics"}),
        "A proxied echo": serve({"command": ECHO}),
        "An isolated echo": serve({"module": "diagnostics", "isolate": True}),
        "The same through FastMCP's proxy": Caller(
            [need_tool("python"), "-c", FASTMCP, ECHO], env={"FASTMCP_CHECK_FOR_UPDATES": "off"}
        ),
    }

    def job(client):
        return lambda: send_64(
            client, "echo", lambda: {"arguments": {"text": "x" * 32}}
        ), cpu_clock(client)

    direct, *others = measure(*map(job, clients.values()))
    for name, cpu in zip(list(clients)[1:], others, strict=True):
        row(f"{name}, CPU with 64 in flight", cpu / 64, direct / 64, "A direct call")


def commands():
    client = serve({"module": "exec", "settings": {"allow": ["true"]}})
    times = measure(
        (lambda: client.call("run_command", command="true"), time.monotonic),
        (lambda: subprocess.run(["true"], capture_output=True, check=True), time.monotonic),
    )
    row("`run_command true`", *times, "Python's `subprocess.run`")


def requests():
    port = find_port()
    (folder / "nginx.conf").write_text(NGINX.format(port=port))
    start(need_tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr")
    bare = connect(port)
    settings = {"base_url": f"http://127.0.0.1:{port}"}
    client = serve({"module": "http", "settings": settings, "tools": {"get": {"path": "/"}}})
    times = measure(
        (lambda: client.call("get"), time.monotonic),
        (lambda: fetch(bare, "GET", "/"), time.monotonic),
    )
    row("A declared `http` tool", *times, "Python's `http.client`, kept alive")


def idle_connections():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    def job(count):
        path = str(folder / f"{count}.sock")
        start(SERVER, "--plugin=diagnostics", "--no-call-log", "--socket", path)
        wait_until(Path(path).exists)
        for _ in range(count + 1):
            last = stack.enter_context(socket.socket(socket.AF_UNIX))
            last.connect(path)
        lines = stack.enter_context(last.makefile("rb"))
        meta = {"protocolVersion": STATELESS, "clientCapabilities": {}}
        meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
        params = {"name": "echo", "arguments": {"text": "x"}, "_meta": meta}
        line = (
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}) + "\n"
        )

        def call():
            last.sendall(line.encode())
            check(json.loads(lines.readline()))

        return call, time.monotonic

    row("An echo beside 3,000 idle connections", *measure(job(3000), job(0)), "Beside none")


def find_longest_stall(client, work):
    """The most CPU time, in ms, that the loop's thread uses between a ping and its answer."""
    schedule = Path(f"/proc/{client.process.pid}/task/{client.process.pid}/schedstat")
    done = threading.Event()
    stalls = []

    def read_cpu():
        return int(schedule.read_text().split()[0]) / 1e6

    def ping():
        while not done.wait(0.001):
            before = read_cpu()
            client.ping_aside()
            stalls.append(read_cpu() - before)

    pinger = threading.Thread(target=ping)
    pinger.start()
    work()
    done.set()
    pinger.join()
    return max(stalls)


def stalls():
    print("\n| Beside | The longest stall of the loop (ms) |\n| --- | ---: |")
    for name, kind in mcp_heavy.KINDS.items():
        rounds = []
        for _ in range(ROUNDS):
            with kind(SERVER, Path(tempfile.mkdtemp(dir=folder))) as (client, work):
                rounds.append(find_longest_stall(client, work))
        print(f"| {name} | {statistics.median(rounds):.0f} |")


def keyed_calls():
    data = folder / "postgres"
    start(SOURCE / "tests/tools/postgres-server", data, stop=signal.SIGINT)
    status = data / "postmaster.pid"
    wait_until(lambda: status.exists() and "ready" in status.read_text())

    def make_arguments():
        return {"arguments": {"text": "x"}, "_meta": {"mcp-glib/idempotencyKey": uuid.uuid4().hex}}

    def job(*flags):
        client = serve({"module": "diagnostics"}, *flags)
        return lambda: send_64(client, "echo", make_arguments), time.monotonic

    times = measure(job(), job("--store", f"postgresql://postgres@/postgres?host={data}"))
    sqlite, postgres = (f"{64e6 / each:,.0f}" for each in times)
    print("\nCalls a second with idempotency keys, 64 at a time:", end=" ")
    print(f"{sqlite} on SQLite, {postgres} on PostgreSQL.")


print("| Work | µs | Reference (µs) | Reference | Ratio |\n| --- | ---: | ---: | --- | ---: |")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    for part in proxies, commands, requests, idle_connections, stalls, keyed_calls:
        with ExitStack() as stack:
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                part()
