# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a client cannot tell from the server itself, and who shares a connection."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from mcp_tap import collect_with_folders, main
from mcp_wire import HANDSHAKE, PATIENCE, Number, dumps, serve, value_of

SERVER = sys.argv[1]
MIRROR = Path(__file__).resolve().with_name("mirror_server.py")


def mirror(*args, prefix="", env=None, **settings):
    return {
        "command": "/usr/bin/python3",
        "args": [str(MIRROR), *args],
        "prefix": prefix,
        "env": env or {},
        "settings": settings,
    }


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_values_pass_as_they_came(folder):
    params = {
        "name": "mirror",
        "arguments": {"id": 2**63 + 1, "x": Number("1.10"), "n": "5"},
        "_meta": {"a": [None]},
    }
    with serve(SERVER, folder, {"m": mirror()}) as client:
        assert dumps(client.request("tools/call", **params)["result"]["params"]) == dumps(params)
        assert client.call("mirror")["result"]["params"]["arguments"] == {}


def test_what_we_do_not_know_passes(folder):
    with serve(SERVER, folder, {"m": mirror()}) as client:
        assert client.opening["capabilities"]["extensions"] == {"example.com/words": {"version": 1}}
        assert client.request("example.com/count", text="a")["result"]["params"] == {"text": "a"}
        assert client.request("resources/read", uri="ui://x")["result"]["params"] == {
            "uri": "ui://x"
        }

        ref = {"type": "ref/prompt", "name": "p"}
        completed = client.request(
            "completion/complete", ref=ref, argument={"name": "a", "value": ""}
        )
        assert completed["result"]["completion"] == {"values": ["a"], "total": 500, "hasMore": True}

        client.send(method="example.com/hello", params={"n": 1})
        while "example.com/hello" not in dumps([params for _, params in client.heard]):
            client.receive()


def test_same_uri_from_two_servers(folder):
    with serve(SERVER, folder, {name: mirror(name, prefix=f"{name}_") for name in "ab"}) as client:
        uris = [each["uri"] for each in client.request("resources/list")["result"]["resources"]]
        reads = [client.request("resources/read", uri=uri)["result"] for uri in uris]
        assert sorted(read["structuredContent"]["name"] for read in reads) == [["a"], ["b"]]
        assert [read["params"]["uri"] for read in reads] == ["test://same"] * 2


def test_instructions_are_remembered(folder):
    gate = folder / "gate"
    gate.touch()
    script = f"while [ ! -e {gate} ]; do sleep 0.02; done; exec /usr/bin/python3 {MIRROR}"
    for _ in range(2):
        with serve(SERVER, folder, {"m": {"command": "sh", "args": ["-c", script]}}) as client:
            if not gate.exists():
                assert client.opening["instructions"] == "Look twice."
                gate.touch()
            client.tools()
        gate.unlink()


def test_one_host_costs_one_child(folder):
    with serve(SERVER, folder, {"m": mirror(env={"STARTS": str(folder / "starts")})}) as client:
        value_of(client.call("mirror"))
    assert (folder / "starts").read_text() == "x"


def test_lazy(folder):
    starts = folder / "starts"
    manifests = {"m": mirror(env={"STARTS": str(starts)}, lazy=True, idle_timeout=0.1)}
    with serve(SERVER, folder, manifests) as client:
        client.tools()

    with serve(SERVER, folder, manifests) as client:
        assert "mirror" in client.tools()
        assert starts.read_text() == "x"
        first = value_of(client.call("mirror"))["pid"]
        wait_until(lambda: not Path(f"/proc/{first}").exists())
        assert value_of(client.call("mirror"))["pid"] != first


def test_sandbox(folder):
    with serve(
        SERVER, folder, {"m": mirror(sandbox={"readable": [str(MIRROR)]}), "n": mirror(prefix="n_")}
    ) as client:
        assert [value_of(client.call(name))["etc"] for name in ("mirror", "n_mirror")] == [
            False,
            True,
        ]


@contextmanager
def listening(folder, manifest):
    """Gives a function that opens a session, which gives one that sends a request in it."""
    (folder / "m.json").write_text(json.dumps(manifest))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    (folder / "token").write_text("t" * 40)
    flags = ["--http", address, "--token-file", folder / "token", "--state-dir", folder / "state"]
    server = subprocess.Popen(
        [SERVER, "--plugin", folder / "m.json", *flags], stderr=subprocess.PIPE
    )

    def open_session():
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "Authorization": "Bearer " + "t" * 40,
        }

        def send(method, **params):
            body = dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
            request = (
                Request(f"http://{address}/mcp", body, headers)
                if method
                else Request(f"http://{address}/mcp", None, headers, method="DELETE")
            )
            with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as response:
                headers.setdefault("Mcp-Session-Id", response.headers["Mcp-Session-Id"])
                lines = response.read().decode().splitlines()
            return method and json.loads(
                [line for line in lines if '"id":1' in line][-1].removeprefix("data:")
            )

        send(
            "initialize",
            protocolVersion=HANDSHAKE,
            capabilities={},
            clientInfo={"name": "t", "version": "1"},
        )
        return send

    try:
        while b"Listening on" not in (line := server.stderr.readline()):
            assert line
        yield open_session
    finally:
        server.terminate()
        server.communicate()


def pid_of(session):
    return value_of(session("tools/call", name="mirror"))["pid"]


def test_sessions_share_nothing(folder):
    with listening(folder, mirror(max_connections=2)) as open_session:
        first, second = open_session(), open_session()
        pids = pid_of(first), pid_of(second)
        assert pids[0] != pids[1]

        third = open_session()
        assert third("tools/list")["result"]["tools"] == []
        first(None)
        wait_until(lambda: not Path(f"/proc/{pids[0]}").exists())
        wait_until(lambda: third("tools/list")["result"]["tools"])
        assert pid_of(second) == pids[1] != pid_of(third)


def test_shared(folder):
    with listening(folder, mirror(shared=True)) as open_session:
        assert pid_of(open_session()) == pid_of(open_session())


sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
