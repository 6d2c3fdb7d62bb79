#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Write a linker version script that keeps MCP_PRIVATE_API apart from the public ABI.

Usage: generate-symbol-map.py PREFIX OUTPUT [PRIVATE-HEADER...]
"""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(
    r"^MCP_PRIVATE_API\s+(?:G_DECLARE_\w+\s*\(\s*\w+,\s*(\w+)|[^(;]*?(\w+)\s*\()",
    re.MULTILINE,
)


def private_symbols(header: Path) -> list[str]:
    """Return the functions that a header exports privately."""
    found = DECLARATION.findall(header.read_text(encoding="utf-8"))
    return [function or f"{type_prefix}_get_type" for type_prefix, function in found]


def main(prefix: str, output: str, *headers: str) -> None:
    """Write the script. An exact name takes precedence over the public pattern."""
    symbols = sorted({name for header in headers for name in private_symbols(Path(header))})
    script = f"{prefix}_1 {{\n  global: mcp_*;\n  local: *;\n}};\n"
    if symbols:
        names = "".join(f"    {name};\n" for name in symbols)
        script += f"{prefix}_PRIVATE {{\n  global:\n{names}}};\n"
    Path(output).write_text(script, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
