# SPDX-License-Identifier: LGPL-2.1-or-later
"""One build from the release tarball, installed under a prefix with a space in it, and used."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import mcp_tap
from builds import MODULES, QUICK, WORK, call, check_main_job, install_plan, once, repository
from mcp_tap import SOURCE, require, run

PREFIX = WORK / "any prefix"
LIBDIR = PREFIX / "lib/arch"
CLI = PREFIX / "bin/mcp-glib"
SERVER = PREFIX / "bin/mcp-glib-server"

# The symbol version and the namespace of each library.
LIBRARIES = {
    "libmcp-glib-1": ("MCP_GLIB", "McpGLib-1"),
    "libmcp-glib-http-1": ("MCP_GLIB_HTTP", "McpGLibHttp-1"),
}


def configure(name: str, *options: str) -> Path:
    run("meson", "setup", *options, WORK / name, repository())
    return WORK / name


@once
def bare_build() -> Path:
    return configure("bare", *QUICK, "--auto-features=disabled")


@once
def install() -> None:
    """The sources and the build are gone afterwards, so nothing can lean on them."""
    run("meson", "dist", "-C", bare_build(), "--no-tests", "--formats=gztar")
    (tarball,) = bare_build().glob("meson-dist/*.tar.gz")
    with tarfile.open(tarball) as archive:
        archive.extractall(WORK / "release")

    (source,) = (WORK / "release").iterdir()
    features = ["--auto-features=enabled", "-Ddocs=disabled", "-Dnotes=disabled"]
    places = [f"--prefix={PREFIX}", f"--libdir={LIBDIR}"]
    run("meson", "setup", *QUICK, *features, *places, "_build", cwd=source)
    run("meson", "install", "-C", source / "_build")
    shutil.rmtree(source)


def pkg_config(*arguments: str) -> list[str]:
    install()
    return shlex.split(run("pkg-config", *arguments, env={"PKG_CONFIG_PATH": LIBDIR / "pkgconfig"}))


def exported(library: Path) -> dict[str, str]:
    """The version of each symbol."""
    rows = [line.split() for line in run("nm", "-D", "--defined-only", library).splitlines()]
    symbols = [name.partition("@@") for _address, kind, name in rows if kind != "A"]
    return {name: version for name, _, version in symbols}


def is_public(symbol_version: str, version: str) -> bool:
    return re.fullmatch(rf"{version}_1(_\d+)?", symbol_version) is not None


def test_files() -> None:
    install()
    expected = ["share/mcp-glib/manifest.schema.json", "share/mcp-glib/examples/git.json"]
    expected += ["share/locale/de/LC_MESSAGES/libmcp-glib-1.mo"]
    expected += [f"lib/arch/mcp-glib/modules-1/{name}.so" for name in MODULES]
    for program in ("mcp-glib", "mcp-glib-server"):
        expected += [f"share/man/man1/{program}.1", f"share/bash-completion/completions/{program}"]
    for name, (_version, namespace) in LIBRARIES.items():
        expected += [f"lib/arch/{name}.so", f"lib/arch/girepository-1.0/{namespace}.typelib"]
        expected += [f"share/gir-1.0/{namespace}.gir", f"share/vala/vapi/{name}.vapi"]
        assert f"[{name}.so.0]" in run("readelf", "-d", LIBDIR / f"{name}.so")

    assert not (missing := [name for name in expected if not (PREFIX / name).is_file()]), missing
    for unwanted in ("*-private.h", "*.a", "gi/__init__.py", "mcp-glib-1.0*", "Mcp-1.0*", "doc"):
        assert not list(PREFIX.rglob(unwanted)), unwanted


def test_the_inspector_is_described() -> None:
    install()
    require("appstreamcli")
    name = "org.mcpglib.Inspector"
    assert not run("desktop-file-validate", PREFIX / f"share/applications/{name}.desktop")
    run("appstreamcli", "validate", "--no-net", PREFIX / f"share/metainfo/{name}.metainfo.xml")


def test_libraries_export_only_their_api() -> None:
    install()
    for name, (version, _namespace) in LIBRARIES.items():
        symbols = exported(LIBDIR / f"{name}.so")
        public = {symbol for symbol in symbols if is_public(symbols[symbol], version)}
        headers = "".join(path.read_text() for path in (PREFIX / "include" / name).rglob("*.h"))
        declared = {
            f"{type_prefix}_get_type" if type_prefix else function
            for type_prefix, function in re.findall(
                r"^MCP_AVAILABLE_IN_\w+\s+(?:\w+_DECLARE_\w+\s*\(\s*\w+,\s*(\w+)|[^(;]*?(\w+)\s*\()",
                headers,
                re.MULTILINE,
            )
        }

        assert public and public == declared, public ^ declared
        assert {symbols[each] for each in symbols.keys() - public} <= {f"{version}_PRIVATE"}


def test_every_public_function_is_introspected() -> None:
    """And so is in the reference."""
    install()
    for name, (version, namespace) in LIBRARIES.items():
        gir = (PREFIX / f"share/gir-1.0/{namespace}.gir").read_text()
        known = set(re.findall(r'(?:c:identifier|glib:get-type)="(\w+)"', gir))
        symbols = exported(LIBDIR / f"{name}.so")
        absent = [s for s in symbols if is_public(symbols[s], version) and s not in known]
        assert not absent, absent


def test_modules_export_only_their_entry_point() -> None:
    install()
    for name in MODULES:
        assert list(exported(LIBDIR / f"mcp-glib/modules-1/{name}.so")) == ["mcp_module_query"]


def test_run_paths_are_relative() -> None:
    install()
    for path in [CLI, SERVER, *LIBDIR.rglob("*.so")]:
        for entries in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", run("readelf", "-d", path)):
            assert all(entry.startswith("$ORIGIN") for entry in entries.split(":")), (path, entries)

        ours = re.findall(r"libmcp-glib\S* => (.*)", run("ldd", path))
        assert all(line.startswith(str(PREFIX)) for line in ours), (path, ours)


def test_core_does_not_load_libsoup() -> None:
    install()
    assert "libsoup" not in run("ldd", LIBDIR / "libmcp-glib-1.so", SERVER)


def test_main_job() -> None:
    install()
    check_main_job(SERVER)


def test_samples_are_not_loaded() -> None:
    install()
    listing = json.loads(run(CLI, "list", "tools", "--json", "--", SERVER))
    tools = listing["tools"] if isinstance(listing, dict) else listing
    assert {tool["name"] for tool in tools} == {"echo", "sleep", "server_stats"}


def test_outside_plugin() -> None:
    assert pkg_config("--variable=moduledir", "libmcp-glib-1") == [f"{LIBDIR}/mcp-glib/modules-1"]
    (plugin_dir,) = pkg_config("--variable=plugindir", "libmcp-glib-1")
    module = Path(plugin_dir, "outside.so")

    flags = ["-shared", "-fPIC", "-Wall", "-Werror", "-Wl,--no-undefined"]
    source = SOURCE / "tests/packaging/outside-plugin.c"
    run("cc", *flags, "-o", module, source, *pkg_config("--cflags", "--libs", "libmcp-glib-1"))
    assert call(CLI, "locate", "--", SERVER) == "outside"
    module.unlink()


def test_outside_program_with_http() -> None:
    flags = pkg_config("--cflags", "--libs", "libmcp-glib-http-1")
    source = "#include <mcp-glib-http.h>\nint main (void) { return !MCP_TYPE_UPSTREAM; }\n"
    run("cc", "-Wall", "-Werror", "-o", WORK / "with-http", "-xc", "-", *flags, stdin=source)
    run(WORK / "with-http", env={"LD_LIBRARY_PATH": LIBDIR})


def check_example(interpreter: list[str], example: str, **paths: Path) -> None:
    """With the variables that docs/installing.md gives for a prefix of one's own."""
    require(interpreter[0])
    script = shutil.copy(SOURCE / "examples" / example, WORK)
    env = {"LD_LIBRARY_PATH": LIBDIR, "GI_TYPELIB_PATH": LIBDIR / "girepository-1.0", **paths}
    assert call(CLI, "echo", "text=installed", "--", *interpreter, script, env=env) == "installed"


def test_python_example() -> None:
    install()
    (overrides,) = PREFIX.rglob("gi/overrides")
    check_example(["/usr/bin/python3"], "python/echo_server.py", PYTHONPATH=overrides.parents[1])


def test_gjs_example() -> None:
    install()
    check_example(["gjs", "-m"], "js/echo-server.js", GJS_PATH=PREFIX / "share/gjs-1.0")


def test_moved_installation() -> None:
    """It finds its libraries, modules, HTTP support and translations in the new place."""
    install()
    moved = PREFIX.rename(WORK / "moved")
    try:
        cli, server = moved / "bin/mcp-glib", moved / "bin/mcp-glib-server"
        check_main_job(server)

        with subprocess.Popen([server, "--http=0"], stderr=subprocess.PIPE, text=True) as child:
            try:
                assert child.stderr is not None
                url = next(m[0] for line in child.stderr if (m := re.search(r"http:\S+/mcp", line)))
                (WORK / "remote.json").write_text(json.dumps({"url": url}))
                assert call(cli, "echo", "text=a", "--url", url) == "a"
                assert call(cli, "echo", "text=b", "--", server, "--plugin=remote.json") == "b"
            finally:
                child.terminate()

        assert "Aufruf" in run(cli, "--help", env=mcp_tap.german(WORK))
    finally:
        moved.rename(PREFIX)


def test_options_turn_everything_off() -> None:
    names = {path.name for path in install_plan(bare_build())}
    assert {name for name in MODULES if f"{name}.so" in names} == {"diagnostics"}
    assert not [name for name in names if re.search(r"http|\.(gir|typelib|vapi)$", name)], names


def test_tests_follow_the_options() -> None:
    build = configure("bare-with-tests", "--auto-features=disabled", "-Dmodule_files=enabled")
    names = [test["name"] for test in json.loads(run("meson", "introspect", "--tests", build))]
    assert any(name.startswith("files-") for name in names), names
    assert not any(name.startswith("exec-") for name in names), names


def test_flatpak_module() -> None:
    """Its options configure, and put everything under /app. flatpak-builder itself is not run."""
    page = (SOURCE / "docs/installing.md").read_text()
    (module,) = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    assert module["buildsystem"] == "meson"

    plan = install_plan(configure("flatpak", "--prefix=/app", *module["config-opts"]))
    assert Path("/app/lib/libmcp-glib-1.so") in plan
    assert all(path.is_relative_to("/app") for path in plan), plan


if __name__ == "__main__":
    sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[1:]))
