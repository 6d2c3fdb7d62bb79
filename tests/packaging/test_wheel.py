# SPDX-License-Identifier: LGPL-2.1-or-later
"""Installing into a new virtual environment, from a folder with pip and from Git with uv."""

import os
import sys

import mcp_tap
from builds import WORK, call, check_main_job, repository
from mcp_tap import need_tool, run

# The other suites have the optimised build, which takes much longer.
os.environ["CFLAGS"] = "-O0"

SCRIPT = "def double(n: int) -> int:\n    return 2 * n\n"
PROGRAM = f"""
import mcp_glib
{SCRIPT}
server = mcp_glib.Server("test")
server.tool(double)
server.run()
"""


def check(environment):
    python, cli, server = (
        environment / "bin" / n for n in ("python", "mcp-glib", "mcp-glib-server")
    )
    assert call(cli, "double", "n=4", "--", python, "-c", PROGRAM) == "8"

    (WORK / "sums.mcp.py").write_text(SCRIPT)
    assert call(cli, "double", "n=5", "--", server, "--plugin", WORK / "sums.mcp.py") == "10"
    check_main_job(server)
    assert list(environment.rglob("mcp_glib/__init__.pyi"))


def test_pip_from_a_folder():
    run("/usr/bin/python3", "-m", "venv", WORK / "pip")
    run(WORK / "pip/bin/pip", "install", "--disable-pip-version-check", ".", cwd=repository())
    check(WORK / "pip")


def test_uv_from_git():
    uv, env = need_tool("uv"), {"UV_CACHE_DIR": WORK / "uv-cache", "VIRTUAL_ENV": WORK / "uv"}
    run(uv, "venv", "--python", "/usr/bin/python3", WORK / "uv", env=env)
    run(uv, "pip", "install", f"git+{repository().as_uri()}", env=env, cwd=WORK)
    check(WORK / "uv")


def test_a_missing_package_is_named():
    setup = "meson", "setup", "-Dwheel=true", WORK / "missing", repository()
    env = {"PKG_CONFIG_LIBDIR": WORK, "PKG_CONFIG_PATH": "", "CMAKE": "false"}
    assert "libjson-glib-dev" in run(*setup, env=env, status=1)


if __name__ == "__main__":
    sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[1:]))
