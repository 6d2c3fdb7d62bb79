# SPDX-License-Identifier: LGPL-2.1-or-later
"""The commands that a wheel installs, which become the programs inside it."""

import os
import signal
import sys
from pathlib import Path


def _become(name: str) -> None:
    program = Path(__file__).parent / "_prefix" / "bin" / name
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])


def cli() -> None:
    _become("mcp-glib")


def server() -> None:
    _become("mcp-glib-server")
