# SPDX-License-Identifier: LGPL-2.1-or-later
"""The man pages and the bash completion offer what --help does. Usage: test_help.py BUILD-DIR"""

import os
import re
import sys
from pathlib import Path

import mcp_tap
from mcp_tap import SOURCE, require, run

BUILD = Path(sys.argv[1]).resolve()
os.environ.update(PATH=f"{BUILD}/cli:{BUILD}/server:{os.environ['PATH']}", LC_ALL="C.UTF-8")

# Does for a line what bash does at a tab. Outside a real completion, compopt only complains.
COMPLETE = """
. /usr/share/bash-completion/bash_completion
. "$1"
compopt() { :; }
COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3))
read -r _ _ function _ < <(complete -p "$3")
"$function"
printf '%s\n' "${COMPREPLY[@]}"
"""


def flags(*command: str) -> set[str]:
    return set(re.findall(r"^  (?:-., )?(--[\w-]+)", run(*command), re.MULTILINE))


def subcommands() -> list[str]:
    names = re.findall(r"^  ([a-z-]+)  ", run("mcp-glib", "--help"), re.MULTILINE)
    assert {"call", "register"} < set(names)
    return names


def render(page: str) -> str:
    require("man")
    script = 'man --warnings=w --nh --nj --local-file "$0" 2>&1'
    text = run("sh", "-c", script, BUILD / "data" / page, env={"MANWIDTH": "200"})
    assert "warning:" not in text and not re.search("@[A-Z]+@", text), text
    return text


def absent(wanted: set[str], text: str) -> set[str]:
    named = set(re.findall(r"--[\w-]+", text))
    return {flag for flag in wanted - named if not flag.startswith("--help")}


def complete(line: str) -> set[str]:
    words = re.sub("=", " = ", line).split(" ")
    script = SOURCE / "data/completion/mcp-glib.bash"
    return set(run("bash", "-c", COMPLETE, "bash", script, line, *words, cwd=SOURCE).split())


def test_server_page_has_every_flag() -> None:
    wanted = flags("mcp-glib-server", "--help-all")
    assert "--http" in wanted
    assert not absent(wanted, render("mcp-glib-server.1").partition("\nOPTIONS")[2])


def test_client_page_has_every_subcommand_and_flag() -> None:
    sections = dict(re.findall(r"^   ([a-z-]+)\n((?:(?: {7}.*)?\n)+)", render("mcp-glib.1"), re.M))
    for name in subcommands():
        assert not absent(flags("mcp-glib", name, "--help"), sections[name]), name


def test_completes_every_flag_of_the_server() -> None:
    assert complete("mcp-glib-server -") == flags("mcp-glib-server", "--help-all")


def test_completes_every_subcommand_and_flag() -> None:
    assert complete("mcp-glib ") == {"--help", "--version", *subcommands()}
    for name in subcommands():
        assert complete(f"mcp-glib {name} --") == flags("mcp-glib", name, "--help"), name


def test_completes_values() -> None:
    assert complete("mcp-glib-server --log-format ") == {"text", "json"}
    assert complete("mcp-glib-server --log-format=j") == {"json"}
    assert complete("mcp-glib-server --plugin-dir me") == set()
    assert complete("mcp-glib-server --plugin-dir plu") == {"plugins"}
    assert complete("mcp-glib-server --token-file COP") == {"COPYING"}
    assert complete("mcp-glib-server --timeout ") == set()
    assert complete("mcp-glib list pro") == {"prompts"}
    assert complete("mcp-glib register cu") == {"cursor"}
    assert complete("mcp-glib chain COP") == {"COPYING"}


def test_completes_the_command_of_a_server() -> None:
    assert "mcp-glib-server" in complete("mcp-glib list -- mcp-glib-se")
    assert complete("mcp-glib list -- mcp-glib-server --allow-sh") == {"--allow-shell"}


if __name__ == "__main__":
    sys.exit(mcp_tap.main(mcp_tap.collect(globals()), sys.argv[2:]))
