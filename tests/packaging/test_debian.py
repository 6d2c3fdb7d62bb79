# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Debian packages. They are unpacked into a folder, not installed on this system."""

import sys
from pathlib import Path

import mcp_tap
from builds import WORK, call, check_main_job, once
from mcp_tap import SOURCE, require, run

CONTENTS = {
    "libmcp-glib-1-0": ["/libmcp-glib-1.so.0", "/de/LC_MESSAGES/libmcp-glib-1.mo"],
    "libmcp-glib-http-1-0": ["/libmcp-glib-http-1.so.0"],
    "libmcp-glib-1-dev": ["/mcp-glib.h", "/libmcp-glib-1.pc", "/McpGLib-1.gir"],
    "libmcp-glib-1-doc": ["/libmcp-glib-1/installing.html", "/libmcp-glib-http-1/index.html"],
    "gir1.2-mcpglib-1": ["/McpGLib-1.typelib", "/python3/dist-packages/gi/overrides/McpGLib/"],
    "mcp-glib-server": ["/bin/mcp-glib-server", "/modules-1/exec.so", "/man1/mcp-glib.1.gz"],
    "libmcp-glib-adw-1-0": ["/libmcp-glib-adw-1.so.0"],
    "libmcp-glib-adw-1-dev": ["/mcp-glib-adw.h", "/libmcp-glib-adw-1.pc", "/McpGLibAdw-1.gir"],
    "gir1.2-mcpglibadw-1": ["/McpGLibAdw-1.typelib"],
    "mcp-glib-inspector": ["/bin/mcp-glib-inspector", "/org.mcpglib.Inspector.desktop"],
}


@once
def packages() -> dict[str, Path]:
    require("dpkg")
    # Without Debian's compiler flags, ccache has most objects from the test of the installation.
    options = {
        "DEB_BUILD_OPTIONS": "nocheck noautodbgsym",
        "DEB_CFLAGS_SET": "",
        "DEB_CPPFLAGS_SET": "",
    }
    run(SOURCE / "build-aux/build-debs", WORK / "debs", env=options)
    return {path.name.split("_")[0]: path for path in (WORK / "debs").iterdir()}


@once
def root() -> Path:
    for package in packages().values():
        run("dpkg-deb", "--extract", package, WORK / "root")
    return WORK / "root"


def library_dir() -> Path:
    return next(root().rglob("libmcp-glib-1.so")).parent


def test_contents() -> None:
    assert packages().keys() == CONTENTS.keys(), packages()
    for name, files in CONTENTS.items():
        listing = run("dpkg-deb", "--contents", packages()[name])
        assert all(file in listing for file in files), (name, listing)


def test_dependencies() -> None:
    depends = {name: run("dpkg-deb", "-f", path, "Depends") for name, path in packages().items()}
    assert "libjson-glib" in depends["libmcp-glib-1-0"]
    assert "libsoup" not in depends["libmcp-glib-1-0"]
    assert "libgtk" not in depends["mcp-glib-server"]
    assert "gir1.2-json-1.0" in depends["gir1.2-mcpglib-1"]

    # Private symbols may change with every version.
    for name in ("libmcp-glib-http-1-0", "mcp-glib-server"):
        assert "libmcp-glib-1-0 (= " in depends[name], depends[name]


def test_no_run_path() -> None:
    binaries = [*root().glob("usr/bin/*"), *root().rglob("*.so")]
    assert "PATH)" not in run("readelf", "-d", *binaries)


def test_main_job() -> None:
    check_main_job(root() / "usr/bin/mcp-glib-server", {"LD_LIBRARY_PATH": library_dir()})


def test_python_example() -> None:
    env = {
        "LD_LIBRARY_PATH": library_dir(),
        "GI_TYPELIB_PATH": library_dir() / "girepository-1.0",
        "PYTHONPATH": root() / "usr/lib/python3/dist-packages",
    }
    server = ["/usr/bin/python3", str(SOURCE / "examples/python/echo_server.py")]
    assert call(root() / "usr/bin/mcp-glib", "echo", "text=hi", "--", *server, env=env) == "hi"


if __name__ == "__main__":
    sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[1:]))
