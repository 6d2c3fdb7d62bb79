# SPDX-License-Identifier: LGPL-2.1-or-later
"""Under a German locale people read German, and no number on the wire changes.

Usage: test_german.py CLI SERVER LOCALIZED
"""

import http.server
import json
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mcp_tap
from mcp_tap import SOURCE, run

CLI, SERVER, LOCALIZED = map(os.path.abspath, sys.argv[1:4])
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
NUMBER = {"type": "object", "properties": {"x": {"type": "number", "default": 2.5, "maximum": 9.5}}}
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
KNOWN_LEAKS = Path(__file__).resolve().with_name("leaks.supp")

os.environ["XDG_STATE_HOME"] = str(WORK / "state")
os.environ["LSAN_OPTIONS"] = f"print_suppressions=0:suppressions='{KNOWN_LEAKS}'"


def in_german(*argv: str | Path, stdin: str = "", status: int = 0) -> str:
    return run(*argv, env=mcp_tap.german(WORK), stdin=stdin, status=status)


class EchoPath(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()
        self.wfile.write(self.path.encode())


@contextmanager
def plugin_dir() -> Iterator[Path]:
    """Plugins whose tools put a fraction into a command, a query, a URL and a relayed call."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), EchoPath) as site:
        manifests = {
            "diagnostics": {"module": "diagnostics"},
            "exec": {
                "module": "exec",
                "settings": {"shell": True, "max_timeout": 70.5},
                "tools": {"argv": {"inputSchema": NUMBER, "argv": ["echo", "{x}"]}},
            },
            "sqlite": {
                "module": "sqlite",
                "settings": {"path": str(WORK / "empty.db"), "writable": True},
                "tools": {"half": {"inputSchema": NUMBER, "sql": "SELECT {x} / 2 AS half"}},
            },
            "http": {
                "module": "http",
                "settings": {"base_url": f"http://127.0.0.1:{site.server_port}"},
                "tools": {"get": {"inputSchema": NUMBER, "path": "/{x}", "query": {"x": "{x}"}}},
            },
            "proxy": {"command": SERVER, "args": ["--plugin=diagnostics"], "prefix": "far_"},
        }
        folder = Path(tempfile.mkdtemp(dir=WORK))
        for name, manifest in manifests.items():
            (folder / f"{name}.json").write_text(json.dumps(manifest))

        threading.Thread(target=site.serve_forever).start()
        try:
            yield folder
        finally:
            site.shutdown()


def check_wire(*server: str | Path) -> None:
    calls: list[tuple[str, dict[str, Any], str]] = [
        ("sleep", {"ms": 1.5}, "1.5"),
        ("far_sleep", {"ms": 1.5}, "1.5"),
        ("argv", {}, "2.5"),
        ("argv", {"x": "0.25"}, "0.25"),
        ("argv", {"x": 10.5}, "9.5"),
        ("half", {"x": 0.5}, "0.25"),
        ("get", {"x": 0.5}, "/0.5?x=0.5"),
        ("run_command", {"command": "sleep 60", "timeout_seconds": 0.25}, "0.25 s"),
        ("run_command", {"command": "true", "timeout_seconds": 80}, "at most 70.5"),
    ]
    requests = [("tools/call", {"name": name, "arguments": values}) for name, values, _ in calls]
    requests += [("tools/list", {})]
    session = "".join(
        json.dumps({"jsonrpc": "2.0", "id": i, "method": method, "params": {**p, "_meta": META}})
        + "\n"
        for i, (method, p) in enumerate(requests)
    )
    lines = {
        json.loads(line)["id"]: line for line in in_german(*server, stdin=session).splitlines()
    }

    for i, expected in enumerate([*(call[2] for call in calls), "(at most 70.5)"]):
        assert expected in lines[i] and not re.search(r"\d,\d", lines[i]), lines[i]


def test_help_is_translated() -> None:
    assert in_german(CLI, "--help").startswith("Aufruf: mcp-glib UNTERBEFEHL")
    assert "Anteil" in (text := in_german(SERVER, "--help")) and "(0.02)" in text, text


def test_no_description_of_a_flag_stays_english() -> None:
    names = re.findall(r"^  ([a-z-]+)  ", run(CLI, "--help"), re.MULTILINE)
    for command in [[SERVER, "--help-all"], [CLI, "--help"], *([CLI, n, "--help"] for n in names)]:
        english = re.findall(r"^  (?!-h, |--help-all)\S.*?  +(\S.*)", run(*command), re.MULTILINE)
        german = in_german(*command)
        assert not (kept := [line for line in english if line in german]), (command, kept)


def test_messages_of_the_library_are_translated() -> None:
    (manifest := WORK / "typo.json").write_text('{"modul": "exec"}')
    report = in_german(SERVER, "--check", "--plugin", manifest, status=1)
    assert "Probleme:" in report and "Unbekannter Schlüssel »modul«" in report, report


def test_translation_says_that_it_is_machine_made() -> None:
    assert "Machine-made" in (SOURCE / "po/de.po").read_text().partition("msgid")[0]


def test_numbers_of_the_server() -> None:
    with plugin_dir() as folder:
        check_wire(SERVER, "--timeout=60.5", "--plugin-dir", folder)


def test_numbers_of_an_application() -> None:
    with plugin_dir() as folder:
        check_wire(LOCALIZED, folder)


def test_numbers_of_the_command_line() -> None:
    with plugin_dir() as folder:
        server = ["--", SERVER, "--plugin", str(folder / "exec.json")]
        assert "0.75" in in_german(CLI, "call", "argv", "x=0.75", "--timeout=60.5", *server)


def test_numbers_of_the_client() -> None:
    steps = [
        {"tool": "sleep", "arguments": {"ms": 1.5}},
        {"tool": "sleep", "arguments": {"ms": 60000}, "timeout": 0.25},
    ]
    (chain := WORK / "chain.json").write_text(json.dumps({"steps": steps}))
    output = in_german(LOCALIZED, chain, SERVER, "--plugin=diagnostics")

    json.loads(output.splitlines()[0])
    assert "1.5" in output and "limit 0.25 s" in output and not re.search(r"\d,\d", output), output


if __name__ == "__main__":
    with SCRATCH:
        sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[4:]))
