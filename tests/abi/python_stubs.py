# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the stubs of the Python override promise, as lines that stand on their own.

Each parameter has its own line, so that a later release can add one that is optional. The
`bindings` suite holds the stubs against the override itself.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

Classes = dict[str, ast.ClassDef]


def is_public(name: str) -> bool:
    return not name.startswith("_") or (name.endswith("__") and name != "__getattr__")


def body_of(cls: ast.ClassDef, classes: Classes) -> Iterator[ast.stmt]:
    """With what it inherits from the private classes of the stubs."""
    for base in map(ast.unparse, cls.bases):
        if base in classes and not is_public(base):
            yield from body_of(classes[base], classes)
    yield from cls.body


def fields_of(cls: ast.ClassDef, classes: Classes) -> list[str]:
    fields = (each for each in body_of(cls, classes) if isinstance(each, ast.AnnAssign))
    return [ast.unparse(field.target) for field in fields]


def parameters(name: str, arguments: ast.arguments, classes: Classes) -> Iterator[str]:
    positional = arguments.posonlyargs + arguments.args
    padding = [None] * (len(positional) - len(arguments.defaults))
    defaults = [*padding, *arguments.defaults, *arguments.kw_defaults]
    given = zip(positional + arguments.kwonlyargs, defaults, strict=True)
    pairs = [(each, default) for each, default in given if each.arg not in ("self", "cls")]

    yield f"{name} requires {sum(default is None for _, default in pairs)}"
    for index, (each, default) in enumerate(pairs, 1):
        place = [str(index)] if each in positional else []
        keyword = [] if each in arguments.posonlyargs else [each.arg]
        value = [] if default is None else ["=", ast.unparse(default)]
        yield " ".join([name, "takes", *place, *keyword, *value])
        if place and keyword:
            # What had only a place may gain a name.
            yield " ".join([name, "takes", *place, *value])

    if arguments.vararg is not None:
        yield f"{name} takes *"
    if arguments.kwarg is not None:
        hint = arguments.kwarg.annotation
        if isinstance(hint, ast.Subscript):  # Unpack[a TypedDict]
            options = fields_of(classes[ast.unparse(hint.slice)], classes)
            yield from (f"{name} takes {option}" for option in options)
        else:
            yield f"{name} takes **"


def promises(node: ast.stmt, classes: Classes, prefix: str = "") -> Iterator[str]:
    if isinstance(node, ast.AnnAssign) and is_public(name := ast.unparse(node.target)):
        yield f"{prefix}{name} attribute"
    elif isinstance(node, ast.ClassDef) and is_public(node.name):
        bases = filter(is_public, map(ast.unparse, node.bases))
        yield f"{node.name} class {' '.join(bases)}"
        for member in body_of(node, classes):
            yield from promises(member, classes, f"{node.name}.")
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and is_public(node.name):
        name = prefix + node.name
        if "property" in map(ast.unparse, node.decorator_list):
            yield f"{name} attribute"
        else:
            yield f"{name} {'function' if isinstance(node, ast.FunctionDef) else 'coroutine'}"
            yield from parameters(name, node.args, classes)


def describe(stubs: Path) -> str:
    body = ast.parse(stubs.read_text()).body
    classes = {node.name: node for node in body if isinstance(node, ast.ClassDef)}
    lines = {line.strip() for node in body for line in promises(node, classes)}
    return "".join(f"{line}\n" for line in sorted(lines))
