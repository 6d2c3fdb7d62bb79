# SPDX-License-Identifier: LGPL-2.1-or-later
"""Work that could hold up the server's loop. The torture suite checks what it gives, and the
benchmark times the pings beside it.

Each kind takes the server program and an empty folder, and is a context of a client and the work.
"""

import json
import ssl
import sys
from contextlib import contextmanager

from mcp_desktop import wait_until
from mcp_tap import run
from mcp_wire import recorder, serve, text_of

N_TOOLS = 10_000
LISTING_SERVER = """
import json, sys
generation = 0
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for message in map(json.loads, sys.stdin):
    if "id" not in message:
        continue
    result = {}
    if message["method"] == "initialize":
        result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {"listChanged": True}}}
    elif message["method"] == "tools/list":
        tool = {"description": str(generation), "inputSchema": {"type": "object"}}
        result = {"tools": [{"name": f"t{i}", **tool} for i in range(int(sys.argv[1]))]}
    elif message["method"] == "tools/call":
        if message["params"]["arguments"]:
            generation += 1
            send(method="notifications/tools/list_changed")
        result = {"content": [{"type": "text", "text": "here"}]}
    else:
        send(id=message["id"], error={"code": -32601, "message": "No such method"})
        continue
    send(id=message["id"], result=result)
"""


def replace_manifest(folder, name, manifest):
    (folder / "draft").write_text(json.dumps(manifest))
    (folder / "draft").replace(folder / "plugins" / f"{name}.json")


def list_all(client):
    tools, page = [], {}
    while True:
        result = client.request("tools/list", **page)["result"]
        tools += result["tools"]
        if "nextCursor" not in result:
            return tools
        page = {"cursor": result["nextCursor"]}


def await_change(client, generation):
    """Neither end of the list is ever missing, and all of it is new in the end."""

    def has_changed():
        for name in "t0", f"t{N_TOOLS - 1}":
            assert "here" in text_of(client.call(name))
        return client.heard and client.tools()["t0"]["description"] == generation

    wait_until(has_changed)
    expected = [(f"t{i}", generation) for i in range(N_TOOLS)]
    wait_until(lambda: [(t["name"], t["description"]) for t in list_all(client)] == expected)


def await_tools(client):
    wait_until(lambda: len(list_all(client)) == N_TOOLS)
    client.heard.clear()


@contextmanager
def reloading_tools(server, folder):
    def manifest(generation):
        schema = {"type": "object", "properties": {"a": {"type": "string", "pattern": "^[a-z]+$"}}}
        tool = {"description": generation, "inputSchema": schema, "argv": ["echo", "here"]}
        return {"module": "exec", "tools": {f"t{i}": tool for i in range(N_TOOLS)}}

    def work():
        replace_manifest(folder, "many", manifest("1"))
        await_change(client, "1")

    with serve(server, folder, {"many": manifest("0")}) as client:
        await_tools(client)
        yield client, work


@contextmanager
def relisting_proxied_tools(server, folder):
    def work():
        client.call("t0", change=True)
        await_change(client, "1")

    manifest = {"command": sys.executable, "args": ["-c", LISTING_SERVER, str(N_TOOLS)]}
    with serve(server, folder, {"many": manifest}) as client:
        await_tools(client)
        yield client, work


@contextmanager
def matching_costly_patterns(server, folder):
    def work():
        calls = [client.begin_call("t", v="a" * 40 + "!") for _ in range(50)]
        ping = client.begin("ping")
        replies = client.collect(*calls, ping)
        assert list(replies)[-1] != ping, "the ping waited for the whole backlog"
        assert all(replies[call]["result"]["isError"] for call in calls)

    schema = {"type": "object", "properties": {"v": {"type": "string", "pattern": "^(a+)+$"}}}
    manifest = {"module": "exec", "tools": {"t": {"inputSchema": schema, "argv": ["true"]}}}
    with serve(server, folder, {"costly": manifest}) as client:
        wait_until(client.tools)
        yield client, work


def declare_get(url, **settings):
    settings["base_url"] = url
    return {
        "module": "http",
        "max_concurrency": 256,
        "settings": settings,
        "tools": {"get": {"path": "/"}},
    }


@contextmanager
def reading_a_large_reply(server, folder):
    body = json.dumps([{"a": i} for i in range(200_000)], separators=(",", ":")).encode()

    def work():
        assert '{"a":1}' in text_of(client.call("get"))

    with (
        recorder(lambda _: (200, {"Content-Type": "application/json"}, body)) as (url, _),
        serve(server, folder, {"api": declare_get(url)}) as client,
    ):
        wait_until(client.tools)
        yield client, work


@contextmanager
def opening_tls_connections(server, folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    run("openssl", "req", "-x509", *kind, *subject, "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    def work():
        replies = client.collect(*[client.begin_call("get") for _ in range(200)])
        assert not any(reply["result"].get("isError") for reply in replies.values())

    with recorder(tls=tls) as (url, _):
        manifest = declare_get(
            url,
            ca_file=str(certificate),
            max_connections=200,
            timeouts={"pool": 120, "connect": 120},
        )
        with serve(server, folder, {"api": {**manifest, "timeout": 120}}) as client:
            wait_until(client.tools)
            yield client, work


KINDS = {
    "Reloading 10,000 tools": reloading_tools,
    "A proxied server changes 10,000 tools": relisting_proxied_tools,
    "50 calls against a costly pattern": matching_costly_patterns,
    "A JSON reply of 2.5 MB": reading_a_large_reply,
    "200 TLS connections": opening_tls_connections,
}
