# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: stage.py MESON SOURCE BUILD SITE

Builds the project, and installs what a wheel holds in SITE, as if that were site-packages.
"""

import shutil
import subprocess
import sys
from pathlib import Path

meson, source, build, site = sys.argv[1:]
prefix = Path(site, "mcp_glib", "_prefix")
options = [
    "--prefix=/mcp_glib/_prefix",
    "--libdir=lib",
    "--buildtype=release",
    "--strip",
    f"-Dpython={sys.executable}",
    "-Dpython_dir=/",
    "-Dintrospection=enabled",
    "-Dtests=false",
    *(f"-D{name}=disabled" for name in ("adw", "docs", "notes", "vapi")),
]

shutil.rmtree(prefix.parent, ignore_errors=True)
subprocess.run([meson, "setup", *options, build, source], check=True)
subprocess.run([meson, "compile", "-C", build], check=True)
destination = Path(site).resolve()
subprocess.run([meson, "install", "-C", build, "--quiet", "--destdir", destination], check=True)

for unwanted in "include", "lib/pkgconfig", "lib/systemd", "share/gir-1.0":
    shutil.rmtree(prefix / unwanted, ignore_errors=True)

# A wheel has no links, and a library that is there twice would be loaded twice.
for link in list(prefix.glob("lib/*.so")):
    soname = link.with_name(link.readlink().name)
    soname.resolve().replace(soname)
    link.unlink()
