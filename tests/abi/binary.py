# SPDX-License-Identifier: LGPL-2.1-or-later
"""The public part of a library's binary interface, in the XML that abidiff reads.

abidw's own filters leave in the private symbols and the layout of GLib's structures, and its
output changes with every source file that moves.
"""

import hashlib
import xml.etree.ElementTree as ET
from pathlib import Path

from mcp_tap import run

# The other attributes give places, repeat a default, or tell how a compiler laid out the file.
KEPT = {"name", "size-in-bits", "const", "value", "is-variadic", "elf-symbol-id"}
OPAQUE = {"is-struct": "yes", "is-declaration-only": "yes"}


class Types:
    """The types that the public functions reach, each once and with its checksum for an id."""

    def __init__(self, corpus: ET.Element) -> None:
        self._all = {element.get("id"): element for element in corpus.iterfind(".//*[@id]")}
        self.reached: dict[str, ET.Element] = {}

    def copy(self, element: ET.Element) -> ET.Element:
        # No structure has public fields.
        if element.tag == "class-decl":
            return ET.Element(element.tag, name=element.attrib["name"], **OPAQUE)

        copy = ET.Element(
            element.tag, {key: value for key, value in element.items() if key in KEPT}
        )
        copy.extend(self.copy(child) for child in list(element))
        if "type-id" in element.attrib:
            copy.set("type-id", self._reach(element.attrib["type-id"]))
        return copy

    def _reach(self, old_id: str) -> str:
        copy = self.copy(self._all[old_id])
        new_id = hashlib.sha256(ET.tostring(copy)).hexdigest()[:8]
        copy.set("id", new_id)
        self.reached[new_id] = copy
        return new_id


def describe(library: Path) -> str:
    corpus = ET.fromstring(run("abidw", "--no-parameter-names", library))
    types = Types(corpus)
    declarations = {
        element.get("name"): element for element in corpus.iterfind("abi-instr/function-decl")
    }

    public = ET.Element(
        corpus.tag, {key: corpus.attrib[key] for key in ("version", "architecture", "soname")}
    )
    symbols = ET.SubElement(public, "elf-function-symbols")
    functions = []
    for symbol in corpus.iterfind("*/elf-symbol"):
        name, version = symbol.attrib["name"], symbol.attrib["version"]
        if version.endswith("_PRIVATE"):
            continue

        assert name in declarations, f"{name} is not a function with debug information"
        for key in ("binding", "visibility", "alias"):
            symbol.attrib.pop(key, None)
        symbols.append(symbol)
        functions.append(types.copy(declarations[name]))
        functions[-1].set("elf-symbol-id", f"{name}@@{version}")

    address_size = corpus.findall("abi-instr")[0].attrib["address-size"]
    unit = ET.SubElement(public, "abi-instr", {"address-size": address_size})
    unit.extend([element for _id, element in sorted(types.reached.items())] + functions)
    ET.indent(public, " ")
    return ET.tostring(public, encoding="unicode") + "\n"
