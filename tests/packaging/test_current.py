# SPDX-License-Identifier: LGPL-2.1-or-later
"""No warning, and the unit tests pass, with the current GLib, json-glib and libsoup."""

import sys

import mcp_tap
from builds import WORK
from mcp_tap import SOURCE, require, run


def test_current_libraries() -> None:
    require("micromamba")
    run(SOURCE / "build-aux/test-current", WORK, env={"CCACHE_DEPEND": "1"})

    loaded = run("ldd", WORK / "build/libmcp-glib/http/libmcp-glib-http-1.so")
    for name in ("libglib-2.0", "libjson-glib-1.0", "libsoup-3.0"):
        assert f"{WORK}/platform/lib/{name}" in loaded, loaded


if __name__ == "__main__":
    sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[1:]))
