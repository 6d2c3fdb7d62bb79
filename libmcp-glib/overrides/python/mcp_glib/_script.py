# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: python -m mcp_glib._script NAME.mcp.py

Serves the file's own public functions as tools. mcp-glib-server runs a script through this.
"""

import base64
import inspect
import os
import sys
import traceback
import types
from pathlib import Path

import mcp_glib


def load(path: Path) -> types.ModuleType:
    """From the text that the server has read, which a later edit does not change."""
    encoded = os.environ.pop("MCP_GLIB_SCRIPT", None)
    source = path.read_bytes() if encoded is None else base64.b64decode(encoded)

    module = sys.modules["mcp_script"] = types.ModuleType("mcp_script")
    module.__file__ = str(path)
    sys.path.append(str(path.parent))
    exec(compile(source, path, "exec"), vars(module))
    return module


def find_line(error: Exception, path: Path) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return error.lineno
    frames = traceback.extract_tb(error.__traceback__)
    return next((each.lineno for each in reversed(frames) if each.filename == str(path)), None)


def main() -> None:
    path = Path(sys.argv[1])
    mcp_glib.stdio_claim()
    line = 1
    try:
        module = load(path)
        server = mcp_glib.Server(path.name.removesuffix(".mcp.py"), instructions=module.__doc__)
        for name, value in vars(module).items():
            function = inspect.unwrap(value) if callable(value) else None
            is_own = inspect.isfunction(function) and function.__module__ == module.__name__
            if is_own and function is not None and not name.startswith("_"):
                line = function.__code__.co_firstlineno
                server.tool(value, name=name)
    except Exception as error:
        message = error.msg if isinstance(error, SyntaxError) else error
        sys.exit(f"{path}:{find_line(error, path) or line}: {type(error).__name__}: {message}")
    server.run()


main()
