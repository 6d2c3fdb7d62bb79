#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: check-circles.py BUILD_DIR [--list]

Finds the C files that need each other's symbols, directly or through others, so that none of them
can be read alone. Fails if such a circle is too large, or too many files are in one. With --list
it prints every circle, with the symbols that close it.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

FOLDERS = ("libmcp-glib", "libmcp-glib-adw", "plugins", "server", "cli", "inspector")
MAX_CIRCLE = 4
MAX_SHARE = 0.1

SOURCE_DIR = Path(__file__).resolve().parent.parent

# For each file, the symbols that it takes from each other file.
Graph = dict[str, dict[str, list[str]]]


def find_objects(build_dir: Path) -> dict[Path, str]:
    """Map the object files of the product to their sources."""
    objects = {}
    for command in json.loads((build_dir / "compile_commands.json").read_text("utf-8")):
        source = (build_dir / command["file"]).resolve()
        if command["output"].split("/")[0] in FOLDERS and not source.is_relative_to(build_dir):
            objects[build_dir / command["output"]] = str(source.relative_to(SOURCE_DIR))
    return objects


def read_graph(objects: dict[Path, str]) -> Graph:
    listing = subprocess.run(
        ["nm", "--extern-only", "--portability", "--print-file-name", *map(str, objects)],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout

    # Two programs or modules may each define a symbol, so those of the same target come first.
    defined: dict[tuple[Path | None, str], str] = {}
    needed = []
    for line in listing.splitlines():
        name, rest = line.rsplit(": ", 1)
        symbol, kind = rest.split()[:2]
        path = Path(name)
        if kind == "U":
            needed.append((path, symbol))
            continue
        defined[path.parent, symbol] = objects[path]
        if objects[path].startswith("libmcp-glib"):
            defined[None, symbol] = objects[path]

    graph: Graph = {source: defaultdict(list) for source in objects.values()}
    for path, symbol in needed:
        if owner := defined.get((path.parent, symbol)) or defined.get((None, symbol)):
            graph[objects[path]][owner].append(symbol)
    return graph


def reach(graph: Graph, start: str) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        new = graph[waiting.pop()].keys() - found
        found |= new
        waiting += new
    return found


def find_circles(graph: Graph) -> list[list[str]]:
    reached = {source: reach(graph, source) for source in graph}
    circles = {
        frozenset(other for other in reached[source] if source in reached[other])
        for source in graph
    }
    return sorted((sorted(circle) for circle in circles if circle), key=len, reverse=True)


def describe(graph: Graph, circle: list[str]) -> None:
    print(f"A circle of {len(circle)} files:")
    for source in circle:
        print(f"  {source}")
        for other in sorted(graph[source].keys() & set(circle)):
            print(f"    needs {Path(other).name}: {', '.join(sorted(set(graph[source][other])))}")


def main(build_dir: str, *options: str) -> int:
    objects = find_objects(Path(build_dir).resolve())
    if missing := [source for path, source in objects.items() if not path.exists()]:
        print(f"{len(missing)} files are not built in {build_dir}, such as {missing[0]}")

    graph = read_graph({path: source for path, source in objects.items() if path.exists()})
    circles = find_circles(graph)
    n_caught = sum(map(len, circles))
    is_too_many = n_caught > MAX_SHARE * len(graph)

    for circle in circles:
        if "--list" in options or is_too_many or len(circle) > MAX_CIRCLE:
            describe(graph, circle)

    largest = max(map(len, circles), default=0)
    print(
        f"{n_caught} of {len(graph)} files are in {len(circles)} circles, the largest of {largest};"
        f" the limits are {MAX_SHARE:.0%} and {MAX_CIRCLE}"
    )
    return 1 if missing or is_too_many or largest > MAX_CIRCLE else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
