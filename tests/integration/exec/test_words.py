# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real command lines: optional and repeated options, exit codes, JSON, input, and secrets."""

import re
import subprocess
import sys

from mcp_tap import Skip, collect_with_folders, main, require
from mcp_wire import failure_of, serve, text_of, value_of

SERVER = sys.argv[1]
PRINT = ["printf", "<%s>"]
FIELDS = {
    "author": {"type": "string"},
    "tags": {"type": "array", "items": {"type": "string"}},
    "verbose": {"type": "boolean"},
}


def tool(*argv, **more):
    schema = {"type": "object", "properties": FIELDS}
    return {"description": "A command", "inputSchema": schema, "argv": list(argv), **more}


def plugin(settings=None, **tools):
    return {"e": {"module": "exec", "settings": settings or {}, "tools": tools}}


def test_groups(folder):
    words = [["--author", "{author}"], ["-t", "{tags}"], {"if": "verbose", "then": ["-v"]}, "end"]
    with serve(SERVER, folder, plugin(t=tool(*PRINT, *words))) as client:
        assert value_of(client.call("t", verbose=False))["stdout"] == "<end>"
        reply = client.call("t", author="- fix", tags=["a b", "c"], verbose=True)
        assert value_of(reply)["stdout"] == "<--author><- fix><-t><a b><-t><c><-v><end>"


def test_absent_value_gives_its_option_no_other_word(folder):
    with serve(
        SERVER, folder, plugin(t=tool(*PRINT, "--author", "{author}", "--oneline"))
    ) as client:
        assert "author" in failure_of(client.call("t"))
    report = subprocess.run(
        [SERVER, "--check", "--plugin-dir", folder / "plugins"], capture_output=True, text=True
    )
    assert '["--author", "{author}"]' in report.stdout + report.stderr


def test_value_cannot_become_an_option(folder):
    with serve(SERVER, folder, plugin(t=tool(*PRINT, "{author}"))) as client:
        assert "invalid_arguments" in failure_of(client.call("t", author="--force"))


def test_accepted_exit_codes(folder):
    with serve(
        SERVER, folder, plugin(ok=tool("false", ok_exit_codes=[0, 1]), bad=tool("false"))
    ) as client:
        assert value_of(client.call("ok"))["exit_code"] == 1
        assert client.call("bad")["result"]["isError"]


def test_json_output(folder):
    schema = {"type": "object", "required": ["id"]}
    with serve(
        SERVER, folder, plugin(t=tool("cat", stdin="{author}", output="json", outputSchema=schema))
    ) as client:
        assert value_of(client.call("t", author='{"id": 9223372036854775809}')) == {"id": 2**63 + 1}
        assert "not one JSON value" in text_of(client.call("t", author="oops"))
        assert "output schema" in failure_of(client.call("t", author="{}"))


def test_input_to_a_job(folder):
    with serve(SERVER, folder, plugin(t=tool("sort", background=True, interactive=True))) as client:
        job = value_of(client.call("t"))["job_id"]
        value_of(client.call("write_job", job_id=job, text="b\n"))
        value_of(client.call("write_job", job_id=job, text="a\n", close=True))
        assert "a\nb\n" in text_of(client.call("read_job", job_id=job, wait_seconds=30))


def test_timeout_points_to_background(folder):
    with serve(SERVER, folder, plugin({"allow": ["sleep"]})) as client:
        assert "background" in text_of(
            client.call("run_command", command="sleep 60", timeout_seconds=0.05)
        )


def test_sandbox_hides_the_manifests(folder):
    require("bwrap")
    if subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode != 0:  # noqa: S607
        raise Skip("bubblewrap cannot make a sandbox here")

    manifests = plugin({"shell": True, "sandbox": {"readable": [str(folder)]}})
    manifests["other"] = {"module": "diagnostics", "description": "hunter2"}
    (folder / "plain.txt").write_text("visible")
    with serve(SERVER, folder, manifests) as client:
        seen = text_of(
            client.call("run_command", command=f"cat *.json {folder}/*/*.json {folder}/*.txt")
        )
        assert re.findall("hunter2|visible", seen) == ["visible"], seen


sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
