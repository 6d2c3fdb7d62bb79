# SPDX-License-Identifier: LGPL-2.1-or-later
"""The HTTP server."""

import http.client
import re
import resource
import socket

from .trial import HANDSHAKE, HUNG_SECONDS, MIB, SERVER, case, dumps, pad

HTTP = "server/mcp-glib-server-http.so"
HEAD = (
    "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    "Accept: application/json, text/event-stream\r\n"
)
INITIALIZE = dumps(
    {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "initialize",
        "params": {"protocolVersion": HANDSHAKE, "capabilities": {}},
    }
)


def listen(trial, *flags):
    server = trial.start(SERVER, "--plugin=diagnostics", "--http=0", *flags, stream="stderr")
    trial.callback(server.process.terminate)
    while not (found := re.search(r"http://127.0.0.1:(\d+)/", line := server.read_line())):
        assert line, "the server has gone"
    return int(found[1])


def connect(trial, port):
    return trial.enter_context(socket.create_connection(("127.0.0.1", port), HUNG_SECONDS))


def exchange(connection, text):
    connection.sendall(text.encode())
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response, f"{response.status} {response.read().decode()}"


def attempt(trial, text):
    response, summary = exchange(connect(trial, listen(trial)), text)
    return summary if response.status != 200 else None


def post(body, headers=""):
    return f"{HEAD}{headers}Content-Length: {len(body)}\r\n\r\n{body}"


@case(32 * 1024, "32768", HTTP)
def header_bytes(trial, n):
    return attempt(trial, pad(post(INITIALIZE, "X-Pad: x@\r\n"), n + len(f"\r\n{INITIALIZE}")))


@case(128, "128", HTTP)
def header_lines(trial, n):
    lines = "".join(f"X-{i}: x\r\n" for i in range(n - post("").count("\n") + 1))
    return attempt(trial, post(INITIALIZE, lines))


@case(16 * MIB, "16777216", HTTP)
def body(trial, n):
    return attempt(trial, post(INITIALIZE.ljust(n)))


@case(2 * MIB, needs=HTTP)
def chunks_of_one_byte(trial, n):
    chunks = "".join(f"1\r\n{byte}\r\n" for byte in INITIALIZE.ljust(n))
    return attempt(trial, f"{HEAD}Transfer-Encoding: chunked\r\n\r\n{chunks}0\r\n\r\n")


@case(4096, "404", HTTP)
def sessions(trial, n):
    """Past the limit, the oldest has ended."""
    connection = connect(trial, listen(trial))
    ids = [exchange(connection, post(INITIALIZE))[0].headers["Mcp-Session-Id"] for _ in range(n)]
    ping = dumps({"jsonrpc": "2.0", "id": 2, "method": "ping"})
    response, summary = exchange(connection, post(ping, f"Mcp-Session-Id: {ids[0]}\r\n"))
    return summary if response.status != 200 else None


@case(4096, "closed", HTTP)
def connections(trial, n):
    """Past the limit, the one that has been idle longest is closed."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    port = listen(trial, "--idle-timeout=600")
    held = []
    for _ in range(n):
        held.append(connect(trial, port))
        assert exchange(held[-1], post(INITIALIZE))[0].status == 200
    try:
        exchange(held[0], post(INITIALIZE))
    except ConnectionError:
        return "closed"
