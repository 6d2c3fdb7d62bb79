# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compiles, loads or runs the code blocks of the pages, and follows their relative links.

Usage: test_guides.py BUILD-DIR [PAGE…]. CONTRIBUTING.md says what happens to each kind of block.
"""

import functools
import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mcp_tap
from mcp_tap import SOURCE, Case, Skip, run
from pages import Block, broken_links, find_blocks, find_pages

BUILD = Path(sys.argv[1]).resolve()
MANIFEST_KEYS = json.loads((SOURCE / "data/manifest.schema.json").read_text())["properties"].keys()

# What a C fragment may use without declaring it.
C_SURROUNDINGS = """
#include <mcp-glib-http.h>
extern McpServer *server;
extern McpClient *client;
extern McpRequest *request;
extern McpPlugin *plugin;
extern GApplication *app;
extern GCancellable *cancellable;
extern GMainLoop *loop;
extern GError *error;
extern const char *path, *text, *token;
"""

# A directive, a function in GNOME's layout, a type, or a macro that defines something.
C_TOP_LEVEL = re.compile(
    r"^(?:#(?:.*\\\n)*.*\n"
    r"|\w[\w *]*\n\w+ \((?s:.*?)^}\n"
    r"|struct \w+\n(?s:.*?)^};\n"
    r"|typedef (?:struct|enum)(?s:.*?)^} \w+;\n"
    r"|\w+_(?:DEFINE|DECLARE)_\w+ \((?s:.*?)\);?\n)",
    re.MULTILINE,
)

JSON_STRING = r'("(?:\\.|[^"\\])*")'

# Loading a manifest with these would start a program or reach a service that is not the test's.
REACHES_OUT = re.compile(r'"(command|url|mcpServers|servers)":|"openapi": "http|"module": "dbus"')


class Reader:
    """Follows one page from top to bottom, in a home folder of its own."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.last_c = ""
        self.last_manifest: dict[str, Any] = {}
        self.env = {
            "HOME": str(home),
            "PATH": f"{BUILD}/cli:{BUILD}/server:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": f"{BUILD}/meson-uninstalled:{os.environ.get('PKG_CONFIG_PATH', '')}",
            "LD_LIBRARY_PATH": f"{BUILD}/libmcp-glib:{BUILD}/libmcp-glib/http",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={home}/no-bus",
        }
        for name in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR"):
            self.env[f"XDG_{name}"] = str(home / name.lower())

    def run(self, *argv: str, stdin: str = "") -> str:
        return run(*argv, env=self.env, cwd=self.home, stdin=stdin)

    def read(self, block: Block) -> None:
        if "skip" in block.directives:
            raise Skip(block.directives["skip"])

        self.home.mkdir(exist_ok=True)
        if "before" in block.directives:
            self.run("bash", "-ec", block.directives["before"])
        if "file" in block.directives:
            path = self.home / block.directives["file"]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text)
        if block.language in CHECKS:
            CHECKS[block.language](self, block)

    def check_c(self, block: Block) -> None:
        """A whole program or module is linked. Loose statements are put into a function."""
        self.last_c = source = block.text
        flags = shlex.split(self.run("pkg-config", "--cflags", "--libs", "libmcp-glib-http-1"))
        flags += ["-std=gnu11", "-Wall", "-Werror", "-o", os.devnull]

        if "#include" in source and re.search(r"^MCP_DEFINE_MODULE", source, re.MULTILINE):
            flags += ["-shared", "-fPIC", "-Wl,--no-undefined"]
        elif "#include" not in source or not re.search(r"^(int )?main \(", source, re.MULTILINE):
            flags += ["-c", "-Wno-unused"]
            source = (
                f"{C_SURROUNDINGS}{block.directives.get('given', '')}\n"
                f"{''.join(C_TOP_LEVEL.findall(source))}"
                f"int fragment (void) {{\n{C_TOP_LEVEL.sub('', source)}return 0; }}\n"
            )
        self.run("cc", "-xc", "-", *flags, stdin=source)

    def check_json(self, block: Block) -> None:
        """Loose members extend the page's last manifest, or its settings."""
        text = block.text
        if block.language == "jsonc":
            text = re.sub(JSON_STRING + r"|//[^\n]*|/\*.*?\*/", r"\1", text, flags=re.DOTALL)
            text = re.sub(JSON_STRING + r"|,(?=\s*[]}])", r"\1", text)

        if not text.lstrip().startswith('"'):
            value = json.loads(text)
            if isinstance(value, dict) and value.keys() & {
                "module",
                "command",
                "url",
                "mcpServers",
            }:
                self.last_manifest = value
                self.check_manifest(value)
            return

        members = json.loads(f"{{{text}}}")
        if not members.keys() <= MANIFEST_KEYS:
            members = {"settings": self.last_manifest.get("settings", {}) | members}
        if self.last_manifest:
            self.check_manifest(self.last_manifest | members)

    def check_manifest(self, manifest: dict[str, Any]) -> None:
        text = json.dumps(manifest)
        if REACHES_OUT.search(text):
            # It is still held against the schema.
            text = json.dumps(manifest | {"enabled": False})

        for name in re.findall(r"\$\{(\w+)", text):
            self.env.setdefault(name, str(self.home))
        for name in re.findall(r'"~/([^".]*|\.[^".]*)"', text):
            (self.home / name).mkdir(parents=True, exist_ok=True)

        (self.home / "manifest.json").write_text(text)
        self.run("mcp-glib-server", "--check", "--plugin", "manifest.json")

    def check_shell(self, block: Block) -> None:
        """Runs a block that compiles the C above it, or is marked. The rest is only parsed."""
        script, shown = block.text, []
        if block.language == "console":
            lines = re.split(r"(?<!\\)\n", script)
            script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
            shown = [line for line in lines if not line.startswith("$ ")]

        self.run("bash", "-n", stdin=script)
        self.check_flags(script)

        if compiles := re.match(r"cc .*?(\S+\.c)\b", script):
            (self.home / compiles[1]).write_text(self.last_c)
        if compiles or "run" in block.directives:
            printed = self.run("bash", "-e", "-o", "pipefail", "-c", script)
            assert all(line.strip() in printed for line in shown), printed

    def check_flags(self, script: str) -> None:
        """Each subcommand and flag of our programs is one that they have."""
        commands = re.finditer(
            r"(?:^|[|;(] *|&& |-- )(mcp-glib-server|mcp-glib [a-z-]+)(?=((?:(?! -- )[^\n|;#&])*))",
            re.sub(r"'[^']*'|\"[^\"]*\"|\\\n", "", script),
            re.MULTILINE,
        )
        for command in commands:
            ask = "--help-all" if command[1] == "mcp-glib-server" else "--help"
            known = re.findall(r"--[\w-]+", self.run(*command[1].split(), ask))
            unknown = set(re.findall(r" (--[\w-]+)", command[2])) - set(known)
            assert not unknown, f"{command[1]} has no {unknown}"


# Python and JavaScript are run by the bindings suite.
CHECKS = {
    "c": Reader.check_c,
    "json": Reader.check_json,
    "jsonc": Reader.check_json,
    "sh": Reader.check_shell,
    "bash": Reader.check_shell,
    "console": Reader.check_shell,
}


def check_links(page: Path) -> None:
    assert not (broken := list(broken_links(page))), broken


def find_cases(scratch: Path) -> Iterator[Case]:
    for number, page in enumerate(find_pages()):
        name = page.relative_to(SOURCE)
        yield f"{name} links", functools.partial(check_links, page)

        # Its code is about this tree, not about the product.
        if page.name == "CONTRIBUTING.md":
            continue

        reader = Reader(scratch / str(number))
        for block in find_blocks(page):
            if block.language in CHECKS or block.directives:
                yield f"{name}:{block.line} {block.language}", functools.partial(reader.read, block)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(mcp_tap.main(find_cases(Path(folder)), sys.argv[2:]))
