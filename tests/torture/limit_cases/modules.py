# SPDX-License-Identifier: LGPL-2.1-or-later
"""The shipped modules, with their default settings."""

import http.server
import sys
import threading
from pathlib import Path

from .trial import MIB, SERVER, STATELESS, Session, case, colliding, dumps, find_refusal

EXEC = "plugins/exec.so"
FILES = "plugins/files.so"
HTTP = "plugins/http.so"
PROXY = "plugins/proxy.so"
SQLITE = "plugins/sqlite.so"

# A server that lists the tools in a file, and has one answer for every request.
UPSTREAM = """
import json, sys
answer = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "content": []}
answer["serverInfo"] = {"name": "mock", "version": "1"}
for request in map(json.loads, sys.stdin):
    listing = {"tools": json.load(open(sys.argv[1]))} if request["method"] == "tools/list" else {}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": answer | listing}))
        sys.stdout.flush()
"""


def find_cut(reply):
    return find_refusal([reply]) or (
        dumps(reply["result"]["content"])
        if reply["result"]["structuredContent"]["truncated"]
        else None
    )


def run_command(trial, command, **arguments):
    session = trial.serve({"module": "exec", "settings": {"shell": True}})
    return find_cut(session.ask(session.call("run_command", command=command, **arguments)))


@case(2000, "truncated", EXEC)
def exec_lines(trial, n):
    return run_command(trial, f"seq {n}")


@case(32768, "truncated", EXEC)
def exec_bytes(trial, n):
    return run_command(trial, "cat", stdin="x" * n)


@case(64 * MIB, needs=EXEC)
def exec_flood(trial, n):
    assert run_command(trial, f"yes | head -c {n + MIB}") is not None


@case(600, "600", EXEC)
def exec_timeout(trial, n):
    return run_command(trial, "true", timeout_seconds=n + 0.0)


@case(16, "16", EXEC)
def exec_jobs(trial, n):
    session = trial.serve({"module": "exec", "settings": {"shell": True}})
    calls = [session.call("run_command", command="sleep 600", background=True) for _ in range(n)]
    return session.attempt(*calls)


def serve_files(trial):
    (trial.folder / "root").mkdir()
    return trial.serve({"module": "files", "settings": {"roots": ["root"]}})


@case(8 * MIB, "8388608", FILES)
def files_resource(trial, n):
    session = serve_files(trial)
    path = trial.write("root/file", "x" * n)
    return session.attempt(session.request("resources/read", uri=path.as_uri()))


@case(8 * MIB, needs=FILES)
def files_search(trial, n):
    session = serve_files(trial)
    trial.write("root/file", "a" * n)
    return session.attempt(session.call("search_files", query="a" * 999 + "b", ignore_case=True))


@case(20_000, needs=FILES)
def files_folder(trial, n):
    session = serve_files(trial)
    for name in colliding(n):
        trial.write(f"root/{name}", "")
    return session.attempt(session.call("list_directory", path="."))


def query(trial, sql):
    session = trial.serve({"module": "sqlite", "settings": {"path": "db", "writable": True}})
    return find_cut(session.ask(session.call("sql_query", sql=sql)))


@case(1000, "max_rows", SQLITE)
def sqlite_rows(trial, n):
    return query(
        trial, f"WITH c(i) AS (VALUES (1) UNION SELECT i + 1 FROM c LIMIT {n}) SELECT i FROM c"
    )


@case(64 * MIB, "64 MiB", SQLITE)
def sqlite_value(trial, n):
    return query(trial, f"SELECT length(zeroblob({n}))")


@case(16, needs=SQLITE)
def sqlite_memory(trial, n):
    blobs = ", ".join([f"randomblob({60 * MIB})"] * n)
    refusal = query(trial, f"SELECT length(max('', {blobs}))")
    assert refusal is None if n == 1 else "512 MiB" in refusal


@case(4 * MIB, "4194304", HTTP)
def http_response(trial, n):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n"
                + b"secre" * (n // 5)
                + b"x" * (n % 5)
            )

    upstream = trial.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=upstream.handle_request, daemon=True).start()
    settings = {
        "base_url": f"http://127.0.0.1:{upstream.server_port}",
        "headers": {"Key": "secret"},
    }
    tools = {"get": {"description": "d", "path": "/"}}
    session = trial.serve({"module": "http", "settings": settings, "tools": tools})
    return session.attempt(session.call("get"))


def serve_proxy(trial, *arguments):
    return trial.serve(
        {"command": str(trial.build / SERVER), "args": list(arguments), "max_concurrency": 30_000}
    )


@case(19_000, needs=PROXY)
def proxy_pending(trial, n):
    session = serve_proxy(trial, "--plugin=diagnostics", "--timeout=600", "--no-call-log")
    assert session.attempt(session.call("echo", text="")) is None
    ids = range(-n, 0)
    session.send(*(session.call("sleep", each, ms=1e6) for each in ids))
    session.send(session.call("echo", text=""))
    session.cancel(reversed(ids))
    return find_refusal(session.sync())


@case(30_000, needs=PROXY)
def proxy_tools(trial, n):
    names = colliding(n)
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
    upstream = ["-c", UPSTREAM, str(trial.write("tools.json", tools))]
    session = trial.serve({"command": sys.executable, "args": upstream})
    while "error" in (reply := session.ask(session.call(names[-1]))):
        assert "still starting" in reply["error"]["message"], reply


@case(1000, "not run again", PROXY)
def proxy_questions(trial, n):
    """Past the limit, the oldest is given up."""
    upstream = Path(__file__).resolve().parents[2] / "integration/proxy/old_server.py"
    manifest = {"command": sys.executable, "args": [str(upstream)]}
    session = trial.serve(manifest, revision=STATELESS)
    first, *_ = [session.ask(session.call("ask"))["result"] for _ in range(n)]
    answers = dict.fromkeys(first["inputRequests"], {"action": "decline"})
    state = first["requestState"]
    return session.attempt(
        session.request(
            "tools/call", name="ask", arguments={}, inputResponses=answers, requestState=state
        )
    )


@case(2000, "cut")
def logged_arguments(trial, n):
    server = trial.start(
        SERVER, "--plugin=diagnostics", "--log-arguments", "--log-format=json", stream="both"
    )
    session = Session(server, STATELESS)
    text = "x" * (n - len(dumps({"text": ""})))
    session.send(session.call("echo", text=text))
    while "arguments" not in (record := session.receive()):
        continue
    return "cut" if record["arguments"] != dumps({"text": text}) else None
