# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs gi-docgen with the guides, which are written to be read in the source tree.

gi-docgen wants them in one folder, with a title as metadata and with links to HTML pages.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FENCED = re.compile(r"(^ *```.*?^ *```$)", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\[([^]]+)\]\((?![a-z]+:|#)([^)#]+)(#[^)]*)?\)")
TEST_DIRECTIVE = re.compile(r"^<!-- test: .*-->\n", re.MULTILINE)


def find_guides(root: Path) -> dict[Path, str]:
    """Returns the name of each page, in the order in which the README links to them."""
    readme = root / "README.md"
    text = readme.read_text(encoding="utf-8") if readme.exists() else ""
    linked = [root / match[2] for match in LINK.finditer(text)][::-1]

    def position(path: Path) -> tuple[int, Path]:
        """The table of pages comes after any other link."""
        return -linked.index(path) if path in linked else 1, path

    guides = {readme: "overview"} if text else {}
    guides |= {path: path.stem for path in sorted(root.glob("docs/*.md"), key=position)}
    guides |= {p: f"module-{p.parent.name}" for p in sorted(root.glob("plugins/*/README.md"))}
    return guides


def convert(path: Path, guides: dict[Path, str]) -> str:
    def relink(match: re.Match[str]) -> str:
        target = (path.parent / match[2]).resolve()
        if target.parent.name == "images":
            return f"[{match[1]}](images/{target.name})"
        page = guides.get(target) or guides.get(target / "README.md")
        return f"[{match[1]}]({page}.html{match[3] or ''})" if page else match[1]

    heading, _, body = path.read_text(encoding="utf-8").partition("\n")
    parts = FENCED.split(TEST_DIRECTIVE.sub("", body))
    parts[0::2] = [LINK.sub(relink, prose) for prose in parts[0::2]]
    parts[1::2] = [code.replace("```jsonc", "```js") for code in parts[1::2]]
    return f"Title: {heading.lstrip('# ').replace('`', '')}\n\n{''.join(parts)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--depfile", type=Path, required=True)
    parser.add_argument("--guides", help="the top of the source tree")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    guides = find_guides(Path(options.guides).resolve()) if options.guides else {}
    # With their folders, so that a new guide is noticed.
    inputs = [*guides, *{path.parent for path in guides if path.parent.name == "docs"}]
    names = [str(path).replace(" ", r"\ ") for path in (options.output, *inputs)]
    options.depfile.write_text(f"{names[0]}: {' '.join(names[1:])}\n", encoding="utf-8")

    with tempfile.TemporaryDirectory() as content:
        for path, name in guides.items():
            Path(content, f"{name}.md").write_text(convert(path, guides), encoding="utf-8")

        config = Path(content, "config.toml")
        files = json.dumps([f"{name}.md" for name in guides.values()])
        config.write_text(f"{options.config.read_text()}content_files = {files}\n")

        shutil.rmtree(options.output, ignore_errors=True)
        places = [f"--config={config}", f"--content-dir={content}"]
        status = subprocess.call(
            [*options.command, *places, f"--output-dir={options.output}", "--no-namespace-dir"]
        )

    if status == 0 and options.guides:
        shutil.copytree(Path(options.guides, "docs/images"), options.output / "images")
    return status


if __name__ == "__main__":
    sys.exit(main())
