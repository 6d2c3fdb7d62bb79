# SPDX-License-Identifier: LGPL-2.1-or-later
"""Random values go through each module to a recorder and back, and must not change on the way.

MCP_TEST_SEED chooses other values.
"""

import json
import os
import random
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from mcp_tap import collect_with_folders, main, run
from mcp_wire import Number, dumps, failure_of, loads, recorder, serve, text_of, value_of

SERVER, CLI = sys.argv[1:3]
SEED = int(os.environ.get("MCP_TEST_SEED", "1"))
MIRROR = {
    "command": "/usr/bin/python3",
    "args": [str(Path(__file__).parents[1] / "proxy/mirror_server.py")],
}
ANY = {"description": "Takes anything", "inputSchema": {"type": "object", "properties": {"v": {}}}}
RANGES = [
    (1, 0x20),
    (0x20, 0x7F),
    (0x7F, 0x800),
    (0x2000, 0x2070),
    (0x800, 0xD800),
    (0xE000, 0x110000),
]


def numbers(count=40):
    rng = random.Random(SEED)
    yield from [2**63 - 1, 2**63, 2**63 + 1, -(2**63) - 1, 2**53 + 1, Number("1.10")]
    for _ in range(count):
        whole = rng.randrange(-(10 ** rng.randint(1, 40)), 10 ** rng.randint(1, 40))
        yield whole
        yield Number(f"{whole}.{rng.randrange(10 ** rng.randint(1, 40))}")


def texts(count=60):
    rng = random.Random(SEED)
    for _ in range(count):
        yield "x" + "".join(
            chr(rng.randrange(*rng.choice(RANGES))) for _ in range(rng.randint(1, 30))
        )


def values():
    return [*numbers(), *map(str, numbers(5)), *texts()]


def test_proxy(folder):
    with serve(SERVER, folder, {"m": MIRROR}) as client:
        for value in [*values(), "\0"]:
            assert dumps(
                client.call("mirror", v=value)["result"]["params"]["arguments"]["v"]
            ) == dumps(value)


def test_exec(folder):
    tools = {
        "word": {**ANY, "argv": ["printf", "--", "%s", "{v}"]},
        "input": {**ANY, "argv": ["cat"], "stdin": "{v}"},
    }
    with serve(SERVER, folder, {"e": {"module": "exec", "tools": tools}}) as client:
        for value in values():
            for tool in tools:
                assert value_of(client.call(tool, v=value))["stdout"] == str(value), (tool, value)


def test_http(folder):
    tool = {**ANY, "method": "POST", "path": "/{v}", "query": {"v": "{v}"}, "body": {"v": "{v}"}}
    with recorder(lambda request: (200, {"Content-Type": "application/json"}, request.body)) as (
        url,
        requests,
    ):
        manifest = {"module": "http", "settings": {"base_url": url}, "tools": {"t": tool}}
        with serve(SERVER, folder, {"h": manifest}) as client:
            for value in values():
                assert dumps(value_of(client.call("t", v=value))["v"]) == dumps(value)
                target = urlsplit(requests[-1].path)
                assert [unquote(target.path[1:])] == parse_qs(target.query)["v"] == [str(value)]


def test_sqlite(folder):
    with serve(
        SERVER,
        folder,
        {"s": {"module": "sqlite", "settings": {"path": "../a.db", "writable": True}}},
    ) as client:
        for value in values():
            reply = client.call("sql_query", sql="SELECT ?", params=[value])
            if isinstance(value, str) or not reply["result"].get("isError"):
                assert value_of(reply)["rows"] == [[value]]
            else:
                assert "all its digits" in failure_of(reply)
                assert Decimal(repr(float(value))) != value

        reply = client.call("sql_query", sql="SELECT ?", params=[[2**63 + 1]])
        assert value_of(reply)["rows"] == [[f"[{2**63 + 1}]"]]


def test_files(folder):
    (folder / "root").mkdir()
    with serve(
        SERVER,
        folder,
        {"f": {"module": "files", "settings": {"roots": ["../root"], "writable": True}}},
    ) as client:
        for number, text in enumerate(texts()):
            value_of(client.call("write_file", path=f"{number}.txt", content=text))
            assert (folder / f"root/{number}.txt").read_bytes() == text.encode()
            assert text_of(client.call("read_file", path=f"{number}.txt")).startswith(text)


def test_command_line(folder):
    (folder / "m.json").write_text(json.dumps(MIRROR))
    arguments = {"v": values()}
    server = [SERVER, "--plugin", folder / "m.json", "--state-dir", folder / "state"]
    printed = run(CLI, "call", "--json", "mirror", f"v:={dumps(values())}", "--", *server)
    assert loads(printed)["params"]["arguments"] == arguments

    printed = run(CLI, "call", "--json", "mirror", f"n={2**63 + 1}", "--", *server)
    assert loads(printed)["params"]["arguments"] == {"n": 2**63 + 1}


def test_command_line_shows_a_broken_manifest(folder):
    (folder / "broken.json").write_text('{"module": "exec",')
    server = [SERVER, "--plugin-dir", folder, "--state-dir", folder / "state"]
    for command in (["list"], ["call", "run_command"]):
        done = subprocess.run(
            [CLI, *command, "--", *server], capture_output=True, text=True, timeout=30, check=False
        )
        assert "broken.json:1:" in done.stderr


sys.exit(main(collect_with_folders(globals()), sys.argv[3:]))
