# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads the code blocks, links and headings of the Markdown pages."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mcp_tap import SOURCE

BLOCK = re.compile(r"^((?: *<!-- test: [^\n]*-->\n)*) *```(\w*)\n(.*?)^ *```$", re.M | re.DOTALL)
DIRECTIVE = re.compile(r"<!-- test: (\w+) *(.*?) *-->")
DIRECTIVES = {"before", "file", "given", "run", "skip"}


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str
    directives: dict[str, str]


def find_pages() -> list[Path]:
    patterns = ["*.md", "docs/*.md", "plugins/*/README.md", "examples/**/*.md"]
    return [page for pattern in patterns for page in sorted(SOURCE.glob(pattern))]


def find_blocks(page: Path) -> Iterator[Block]:
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        line = text.count("\n", 0, match.start(3)) + 1
        directives = dict(DIRECTIVE.findall(match[1]))
        assert directives.keys() <= DIRECTIVES, f"{page}:{line}: unknown directive"
        yield Block(page, line, match[2], textwrap.dedent(match[3]), directives)


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    text = re.sub(r"`[^`\n]*`", "code", prose(page))
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        has_headings = anchor and target.suffix == ".md"
        if not target.exists() or (has_headings and anchor not in anchors(target)):
            yield link
