# SPDX-License-Identifier: LGPL-2.1-or-later
"""An agent's errands in real applications, through the official TypeScript client."""

import base64
import json
import struct
import sys
from pathlib import Path

from mcp_desktop import wait_until
from mcp_tap import collect_with_folders, main, need_tool, run
from shell import BUILD, SERVER, gnome_shell, leave_the_network

NOTES = "org.example.Notes"
APPLICATIONS = [f"org.gnome.{name}" for name in ("Calculator", "TextEditor", "Nautilus", "gedit")]
DESKTOP = {"allow": ["applications", "ui", "screenshot"], "ui_applications": APPLICATIONS}


def install_notes(shell):
    shell.install(*(BUILD / f"examples/notes/{NOTES}.{kind}" for kind in ("desktop", "service")))


def test_errands(folder):
    node = need_tool("node")
    plugins = folder / "plugins"
    plugins.mkdir()
    for module, settings in ("desktop", DESKTOP), ("apps", {"allow": [NOTES]}):
        manifest = {"module": module, "settings": settings}
        (plugins / f"{module}.json").write_text(json.dumps(manifest))

    with gnome_shell(folder, install_notes) as shell:
        assert not shell.is_running(NOTES)
        agent = Path(__file__).with_name("agent.mjs")
        image = base64.b64decode(run(node, agent, SERVER, "--plugin-dir", plugins, env=shell.env))
        shell.photograph("errands")

        assert (shell.home / "letter.txt").read_text() == "Grüße from an agent\n"
        assert (shell.home / "Plans").is_dir()
        setting = "gsettings", "get", "org.gnome.gedit.preferences.editor", "display-line-numbers"
        wait_until(lambda: run(*setting, env=shell.env) == "false\n")
        wait_until(lambda: "The answer is 42" in (shell.data / f"{NOTES}.txt").read_text())
        assert image.startswith(b"\x89PNG") and struct.unpack(">II", image[16:24]) == (1280, 800)
        assert not list(shell.home.rglob("Screenshot*.png"))


leave_the_network()
sys.exit(main(collect_with_folders(globals()), sys.argv[1:]))
