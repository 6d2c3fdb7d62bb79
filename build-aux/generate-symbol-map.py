#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Write the linker script that gives each exported function the version that its macro stands for.

Usage: generate-symbol-map.py PREFIX OUTPUT HEADER...

MCP_AVAILABLE_IN_ALL is PREFIX_1, MCP_AVAILABLE_IN_1_2 is PREFIX_1_2, and MCP_PRIVATE_API is
PREFIX_PRIVATE.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

DECLARATION = re.compile(
    r"^MCP_(?:AVAILABLE_IN_(\w+)|PRIVATE_API)\s+"
    r"(?:\w+_DECLARE_\w+\s*\(\s*\w+,\s*(\w+)|[^(;]*?(\w+)\s*\()",
    re.MULTILINE,
)
VERSIONS = {"ALL": "1", "": "PRIVATE"}


def main(prefix: str, output: str, *headers: str) -> None:
    """Write the script. What no header declares stays local."""
    symbols = defaultdict(set)
    for header in headers:
        for since, type_prefix, function in DECLARATION.findall(Path(header).read_text("utf-8")):
            symbols[VERSIONS.get(since, since)].add(function or f"{type_prefix}_get_type")

    script = ""
    for version, names in sorted(symbols.items()):
        exported = "".join(f"    {name};\n" for name in sorted(names))
        hidden = "" if script else "  local: *;\n"
        script += f"{prefix}_{version} {{\n  global:\n{exported}{hidden}}};\n"
    Path(output).write_text(script, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
