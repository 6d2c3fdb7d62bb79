# SPDX-License-Identifier: LGPL-2.1-or-later
"""A project that gets ours through a wrap, on a system with nothing but GLib and json-glib."""

import re
import shutil
import sys
from pathlib import Path

import mcp_tap
from builds import WORK, call, once, repository
from mcp_tap import SOURCE, run

PROJECT = """
project('consumer', 'c', default_options: ['buildtype=plain', 'mcp-glib:werror=true'])
{dependency}
executable('echo-server', 'echo-server.c', dependencies: mcp_glib_dep)
shared_module('outside', 'outside-plugin.c', name_prefix: '', dependencies: mcp_glib_dep)
assert(mcp_glib_dep.type_name() == 'internal')
assert(mcp_glib_dep.get_variable('plugindir').endswith('mcp-glib/plugins'))
assert(find_program('mcp-glib-server').found())
"""


def documented(language: str) -> str:
    page = (SOURCE / "docs/installing.md").read_text()
    blocks: list[str] = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    return blocks[0]


def bare_pkg_config_dir() -> Path:
    """Holds GLib, json-glib, and what their files require."""
    folder = WORK / "pkgconfig"
    folder.mkdir()
    wanted = ["gio-unix-2.0", "gmodule-no-export-2.0", "json-glib-1.0", "nettle"]
    for name in wanted:
        shutil.copy(
            Path(run("pkg-config", "--variable=pcfiledir", name).strip(), f"{name}.pc"), folder
        )
        needs = run("pkg-config", "--print-requires", "--print-requires-private", name)
        wanted += {line.split()[0] for line in needs.splitlines()} - set(wanted)
    return folder


@once
def build() -> Path:
    project = WORK / "consumer"
    (project / "subprojects").mkdir(parents=True)
    wrap = re.sub(r"(?m)^url = .*", f"url = {repository().as_uri()}", documented("ini"))
    (project / "subprojects/mcp-glib.wrap").write_text(wrap)
    (project / "meson.build").write_text(PROJECT.format(dependency=documented("meson")))
    shutil.copy(SOURCE / "examples/c/echo-server.c", project)
    shutil.copy(SOURCE / "tests/packaging/outside-plugin.c", project)

    env = {"PKG_CONFIG_LIBDIR": str(bare_pkg_config_dir()), "PKG_CONFIG_PATH": ""}
    # Meson would also ask CMake.
    run("meson", "setup", "_build", cwd=project, env={**env, "CMAKE": "false"})
    run("ninja", "-C", "_build", cwd=project, env=env)
    return project / "_build"


def ours(name: str) -> Path:
    return build() / "subprojects/mcp-glib" / name


def test_program_links_with_the_subproject() -> None:
    assert call(ours("cli/mcp-glib"), "echo", "text=hi", "--", build() / "echo-server") == "hi"


def test_server_finds_its_modules_and_the_projects() -> None:
    cli, server = ours("cli/mcp-glib"), ours("server/mcp-glib-server")
    assert call(cli, "echo", "text=hi", "--", server) == "hi"
    assert call(cli, "locate", "--", server, "--plugin", build() / "outside.so") == "outside"


def test_nothing_else_is_linked() -> None:
    binaries = [ours("cli/mcp-glib"), ours("server/mcp-glib-server"), *build().rglob("*.so")]
    assert not re.findall(r"lib(?:soup|sqlite|yaml|secret)", run("readelf", "-d", *binaries))


def test_http_is_refused() -> None:
    run(ours("server/mcp-glib-server"), "--http=0", status=1)


if __name__ == "__main__":
    sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[1:]))
