# SPDX-License-Identifier: LGPL-2.1-or-later
"""A real Gitea, used through its own Swagger document. Usage: test_gitea.py SERVER"""

import base64
import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from mcp_desktop import wait_until
from mcp_tap import SOURCE, collect_with_folders, main, require, run
from mcp_wire import serve, text_of, value_of

PREFIX = Path(os.environ.get("MCP_TEST_TOOLS", SOURCE / "_build-tools"), "gitea")
CONFIG = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[attachment]
ALLOWED_TYPES = */*
[cron.update_checker]
ENABLED = false
"""


def download(url):
    with suppress(OSError), urllib.request.urlopen(url) as response:
        return response.read()


@contextmanager
def gitea(folder):
    """Its URL, and a token."""
    if not (PREFIX / "bin/gitea").exists():
        require("micromamba")
        channel = "--override-channels", "--channel", "conda-forge"
        run("micromamba", "create", "--yes", "--prefix", PREFIX, *channel, "gitea=1.25.5")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    (folder / "app.ini").write_text(CONFIG.format(folder=folder, port=port))

    # It refuses to run as root.
    as_user = ["unshare", "--map-user=65534"] if os.geteuid() == 0 else []
    argv = [*as_user, PREFIX / "bin/gitea", "--config", folder / "app.ini"]
    run(*argv, "migrate")
    user = "--username=test", "--email=test@example.invalid", "--random-password"
    run(*argv, "admin", "user", "create", *user, "--must-change-password=false")
    token = run(*argv, "admin", "user", "generate-access-token", user[0], "--scopes=all", "--raw")

    with subprocess.Popen([*argv, "web"], stdout=subprocess.DEVNULL) as process:
        try:
            yield f"http://127.0.0.1:{port}", token.split()[-1]
        finally:
            process.kill()


def test_issues_and_an_upload(folder):
    with gitea(folder) as (url, token):
        document = wait_until(lambda: download(f"{url}/swagger.v1.json"))
        (folder / "api.json").write_bytes(document)
        settings = {"openapi": str(folder / "api.json"), "base_url": f"{url}/api/v1"}
        settings["headers"] = {"Authorization": f"token {token}"}

        with serve(
            sys.argv[1], folder, {"gitea": {"module": "http", "settings": settings}}
        ) as client:
            paths = json.loads(document)["paths"].values()
            operations = {each["operationId"] for path in paths for each in path.values()}
            assert operations <= wait_until(client.tools).keys()

            repository = {"owner": "test", "repo": "plans"}
            value_of(client.call("createCurrentUserRepo", body={"name": "plans"}))
            for title in "Eins", "Zwei", "Drei – ü":
                value_of(client.call("issueCreateIssue", **repository, body={"title": title}))

            first = text_of(client.call("issueListIssues", **repository, limit=2))
            assert "Drei – ü" in first and "Eins" not in first and "page=2" in first, first
            assert "Eins" in text_of(client.call("issueListIssues", **repository, limit=2, page=2))

            data = bytes(range(256))
            body = {"attachment": {"filename": "a.bin", "base64": base64.b64encode(data).decode()}}
            reply = client.call("issueCreateIssueAttachment", **repository, index=1, body=body)
            assert download(value_of(reply)["browser_download_url"]) == data


sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
