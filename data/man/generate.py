# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fills in a man page from what its program prints for --help.

Usage: generate.py PROGRAM TEMPLATE OUTPUT PKGDATADIR
"""

import os
import re
import subprocess
import sys
from pathlib import Path

OPTION = re.compile(r"  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? +(.*)")
SUBCOMMAND = re.compile(r"^  ([a-z][a-z-]*)  +(\S.*)", re.MULTILINE)
GLYPHS = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "…": "...", "“": r"\(lq", "”": r"\(rq", "’": "'"}

# Each option's description, by its name in roff.
Options = dict[str, str]


def ask(*argv: str) -> str:
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    return subprocess.check_output(argv, env=environment, encoding="utf-8")


def escape(text: str) -> str:
    return r"\&" + text.translate(str.maketrans(GLYPHS))


def parse_options(text: str) -> Options:
    options = {}
    for match in filter(None, map(OPTION.fullmatch, text.splitlines())):
        short, name, value, description = match.groups()
        if not name.startswith("--help"):
            tag = ", ".join(rf"\fB{escape(flag)}\fR" for flag in (short, name) if flag)
            options[tag + (rf" \fI{escape(value)}\fR" if value else "")] = description
    return options


def format_options(options: Options) -> list[str]:
    return [f".TP\n{tag}\n{escape(description)}" for tag, description in options.items()]


def describe_options(program: str) -> list[str]:
    """GOption prints the main group last; here it comes first, without its heading."""
    *groups, main = filter(parse_options, ask(program, "--help-all").split("\n\n"))
    lines = format_options(parse_options(main))
    for group in groups:
        lines.append(".SS " + escape(group.splitlines()[0].rstrip(":")))
        lines += format_options(parse_options(group))
    return lines


def describe_subcommands(program: str) -> list[str]:
    """An option that most subcommands have is described once, at the end."""
    names = [name for name, _summary in SUBCOMMAND.findall(ask(program, "--help"))]
    helps = [ask(program, name, "--help") for name in names]
    options = [parse_options(text) for text in helps]
    common = {
        tag: description
        for tag, description in options[0].items()
        if sum(other.get(tag) == description for other in options) > len(names) / 3
    }

    lines = []
    for name, text, own in zip(names, helps, options, strict=True):
        usage, *paragraphs = text.strip().split("\n\n")
        lines += [".SS " + escape(name), ".B " + escape(usage.splitlines()[1].strip())]
        for paragraph in paragraphs:
            if not OPTION.search(paragraph) and not paragraph.startswith("SERVER is"):
                lines += [".PP", *map(escape, paragraph.splitlines())]

        shared = [tag for tag in own if common.get(tag) == own[tag]]
        if shared:
            lines += [".PP", "Common options: " + ", ".join(t.split(r" \fI")[0] for t in shared)]
        lines += format_options({tag: own[tag] for tag in own if tag not in shared})

    return [*lines, ".SH COMMON OPTIONS", *format_options(common)]


def main(program: str, template: str, output: str, pkgdatadir: str) -> None:
    program = os.path.abspath(program)
    fillers = {
        "VERSION": lambda: ask(program, "--version").split()[-1:],
        "PKGDATADIR": lambda: [escape(pkgdatadir)],
        "OPTIONS": lambda: describe_options(program),
        "SUBCOMMANDS": lambda: describe_subcommands(program),
    }
    text = Path(template).read_text(encoding="utf-8")
    text = re.sub("@([A-Z]+)@", lambda match: "\n".join(fillers[match[1]]()), text)
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
