#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks the rules that no other linter knows, in the C files given from the top of the tree."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder of the library includes only from itself and from the rows above.
LAYERS = [
    ["json"],
    ["runtime"],
    ["protocol"],
    ["transport"],
    ["server"],
    ["client"],
    ["plugin", "desktop"],
    ["host"],
    ["http"],
]
RANK = {folder: rank for rank, row in enumerate(LAYERS) for folder in row}

LICENSE = "/* SPDX-License-Identifier: LGPL-2.1-or-later */"
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
LOOSE_JSON = re.compile(r"\b(json_parser_\w+|json_generator_\w+|json_(to|from)_string) \(")


def check_include(path: Path, header: str) -> str | None:
    top, folder = path.parts[0], path.parts[1]
    target = header.split("/")[0]

    if top == "libmcp-glib":
        if header.startswith("libsoup/") and folder != "http":
            return "only the HTTP library may use libsoup"
        if ".." in header or header == "mcp-glib.h" and folder != "http":
            return "name the header by its path from libmcp-glib/"
        if folder not in RANK:
            return f"give {folder}/ a place in LAYERS"
        if target in RANK and target != folder and RANK[target] >= RANK[folder]:
            return f"{folder}/ may not include from {target}/"
        if header.endswith("-private.h") and path.suffix == ".h" and "-private" not in path.name:
            return "an installed header may not include a private one"
    elif top in ("plugins", "examples") and (target in RANK or ".." in header):
        return f"{top}/ may use only the public API, through the umbrella headers"
    return None


def check(path: Path) -> Iterator[tuple[int, str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    if lines[:1] != [LICENSE]:
        yield 1, f"the first line must be {LICENSE}"

    for number, line in enumerate(lines, 1):
        if (match := INCLUDE.match(line)) and (problem := check_include(path, match[1])):
            yield number, problem
        if path.parts[0] != "tests" and LOOSE_JSON.search(line):
            yield number, "json-glib reads and writes invalid JSON; use mcp_json_*()"


def main() -> int:
    problems = [
        f"{name}:{number}: {problem}"
        for name in sys.argv[1:]
        for number, problem in check(Path(name))
    ]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
