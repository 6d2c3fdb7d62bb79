# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a GIR file promises beyond the binary interface, as lines that stand on their own.

That is properties, signals, ownership, nullability, and the enums that no signature names.
"""

import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

CALLABLES = {"callback", "constructor", "function", "method", "signal"}
# Of a parameter or a return value; the first two have values that say nothing.
ANNOTATIONS = {"direction": "in", "transfer-ownership": "none", "scope": None}
MARKS = ("nullable", "optional")


def read(path: Path) -> ET.Element:
    """The namespace, with the prefixes taken off its tags and attributes."""
    root = ET.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: text for key, text in reversed(element.items())}
    return root.findall("namespace")[0]


def type_of(owner: ET.Element) -> str:
    return ", ".join(
        child.get("name", "array") + (f"<{type_of(child)}>" if len(child) else "")
        for child in owner
        if child.tag in ("type", "array")
    )


def value(element: ET.Element) -> str:
    words = [element.get(key, plain) for key, plain in ANNOTATIONS.items()]
    words = [word for word in words if word not in ANNOTATIONS.values()]
    words += [mark for mark in MARKS if element.get(mark) == "1"]
    return " ".join(filter(None, [*words, type_of(element), element.get("name")]))


def signature(element: ET.Element) -> str:
    parameters = ", ".join(value(each) for each in element.iterfind("parameters/parameter"))
    throws = " throws" if element.get("throws") == "1" else ""
    return f"({parameters}) -> {value(element.findall('return-value')[0])}{throws}"


def access(element: ET.Element) -> str:
    defaults = {"readable": "1", "writable": "0", "construct-only": "0"}
    return " ".join(flag for flag, default in defaults.items() if element.get(flag, default) == "1")


def promises(parent: ET.Element, prefix: str = "") -> Iterator[str]:
    for element in parent:
        name = prefix + element.get("name", "")
        if element.get("introspectable") == "0" or element.get("moved-to"):
            continue

        if element.tag in CALLABLES:
            detailed = " detailed" if element.get("detailed") == "1" else ""
            yield f"{name} {element.tag} {signature(element)}{detailed}"
        elif element.tag == "property":
            yield f"{name} property {type_of(element)} {access(element)}"
        elif element.tag == "member":
            yield f"{name} = {element.get('value')} {element.get('nick')}"
        elif element.tag == "constant":
            yield f"{name} constant {type_of(element)}"
        elif element.tag in ("class", "enumeration", "bitfield"):
            yield f"{name} {element.tag} {element.get('parent', element.get('error-domain', ''))}"
            yield from promises(element, f"{name}.")


def describe(gir: Path) -> str:
    return "".join(f"{line.strip()}\n" for line in sorted(promises(read(gir))))
