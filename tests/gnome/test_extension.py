# SPDX-License-Identifier: LGPL-2.1-or-later
"""The example extension, inside the Shell."""

import json
import shutil
import subprocess
import sys

from mcp_desktop import wait_until
from mcp_tap import SOURCE, collect_with_folders, main, run
from shell import BUILD, gnome_shell, leave_the_network

EXAMPLE = SOURCE / "examples/shell-extension"
NAME = "org.mcpglib.Shell"
UUID = "tools@mcpglib.org"


def install(shell):
    shutil.copytree(EXAMPLE, shell.data / "gnome-shell/extensions" / UUID)
    shell.install(EXAMPLE / f"{NAME}.desktop")


def test_windows_and_clipboard(folder):
    def cli(*argv, status=0):
        return run(BUILD / "cli/mcp-glib", *argv, env=shell.env, status=status)

    def call(*argv, status=0):
        return cli("call", *argv, "--app", NAME, status=status)

    def enable(extensions):
        run("gsettings", "set", "org.gnome.shell", "enabled-extensions", extensions, env=shell.env)
        wait_until(lambda: shell.is_running(NAME) == (UUID in extensions))

    def find_window(title):
        windows = json.loads(call("list_windows"))["windows"]
        return next((each for each in windows if title in (each["title"] or "")), None)

    with gnome_shell(folder, install) as shell:
        assert NAME in cli("apps")
        enable(f"['{UUID}']")
        for program, title in ("gnome-calculator", "Calculator"), ("gedit", "gedit"):
            shell.start(program, stderr=subprocess.DEVNULL)
            wait_until(lambda title=title: (find_window(title) or {}).get("focused"))

        call("focus_window", f"id={find_window('Calculator')['id']}")
        wait_until(lambda: find_window("Calculator")["focused"])
        call("focus_window", "id=99999", status=1)

        call("write_clipboard", "text=Grüße")
        enable("[]")
        enable(f"['{UUID}']")
        assert call("read_clipboard") == "Grüße\n"


leave_the_network()
sys.exit(main(collect_with_folders(globals()), sys.argv[1:]))
