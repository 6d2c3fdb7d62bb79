# SPDX-License-Identifier: LGPL-2.1-or-later
"""${keyring:NAME} and mcp-glib secret, with GNOME Keyring on a bus of the test's own."""

import json
import subprocess
import sys

from mcp_desktop import session_bus
from mcp_tap import collect_with_folders, main, require, run
from mcp_wire import recorder, serve

SERVER, CLI = sys.argv[1:3]


def test_secret_from_set_to_remove(folder):
    require("gnome-keyring-daemon")
    daemon = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]

    with session_bus(folder) as session, recorder() as (url, requests):
        # libsecret 0.20 leaks parts of its D-Bus replies.
        env = {**session.env, "LSAN_OPTIONS": "detect_leaks=0"}
        session.start(*daemon, stdin=subprocess.PIPE).stdin.write(b"test")
        session.processes[-1].stdin.close()
        session.wait_for("org.freedesktop.secrets")

        run(CLI, "secret", "set", "api", "hunter2", env=env, status=2)
        run(CLI, "secret", "set", "api", stdin="hunter2\n", env=env)
        assert run(CLI, "secret", "list", env=env) == "api\n"

        settings = {"base_url": url, "headers": {"X-Key": "${keyring:api}"}}
        manifest = {"module": "http", "settings": settings, "tools": {"get": {"path": "/"}}}
        with serve(SERVER, folder, {"a": manifest}, env=env) as client:
            assert "hunter2" not in json.dumps([client.tools(), client.call("get")])
        assert requests[0].headers["X-Key"] == "hunter2"

        check = [SERVER, "--check", "--plugin-dir", folder / "plugins"]
        assert "hunter2" not in run(*check, env=env)
        run(CLI, "secret", "remove", "api", env=env)
        assert "mcp-glib secret set" in run(*check, env=env, status=1)


sys.exit(main(collect_with_folders(globals()), sys.argv[3:]))
