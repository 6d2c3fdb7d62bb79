# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the GJS module promises: its exports and the members of their classes, one to a line.

They are read from the text, because only an instance has the fields that its constructor sets.
"""

import re
from collections.abc import Iterator
from pathlib import Path

EXPORTS = re.compile(r"^export \{(.*?)\} from '(.*?)';", re.MULTILINE | re.DOTALL)
METHOD = re.compile(r"^  (?:async )?(?!constructor\()(\w+)\(", re.MULTILINE)
ATTRIBUTE = re.compile(r"(?:^  get (?=\w+\()|\bthis\.(?=\w+ =\s))(\w+)", re.MULTILINE)


def promises(name: str, source: str) -> Iterator[str]:
    found = re.search(rf"^export class {name}\b(.*?)\{{(.*?)^\}}", source, re.MULTILINE | re.DOTALL)
    if found is not None:
        heritage, body = found.groups()
        yield f"{name} class {heritage.strip()}"
        yield from (f"{name}.{method} function" for method in METHOD.findall(body))
        yield from (f"{name}.{attribute} attribute" for attribute in ATTRIBUTE.findall(body))
    elif f"export function {name}(" in source:
        yield f"{name} function"
    else:
        raise ValueError(f"{name} is exported, but is neither a class nor a function")


def describe(index: Path) -> str:
    lines = {
        line.strip()
        for names, file in EXPORTS.findall(index.read_text())
        for name in re.findall(r"\w+", names)
        for line in promises(name, (index.parent / file).read_text())
    }
    return "".join(f"{line}\n" for line in sorted(lines))
