# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python values as JSON. They cross to C as text, which costs less than building nodes."""

import base64
import contextlib
import dataclasses
import datetime
import decimal
import enum
import inspect
import json
import pathlib
import re
import uuid
from collections.abc import Mapping, Set
from typing import Any

from gi.repository import McpGLib

from ._errors import clean

_Scalar = str | int | float | None
_LONG_DIGITS = re.compile(r"[0-9]{19}")


def _simplify(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, bytes | bytearray | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, pathlib.PurePath | uuid.UUID | decimal.Decimal):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return list(value)
    advice = "; an await is missing" if inspect.isawaitable(value) else ""
    raise TypeError(f"{type(value).__name__} cannot be converted to JSON{advice}")


def _simplify_keys(value: Any) -> Any:
    """The encoder asks `_simplify` about values only."""
    if isinstance(value, dict):
        return {
            key if isinstance(key, _Scalar | tuple) else _simplify(key): _simplify_keys(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_simplify_keys(item) for item in value]
    return value if isinstance(value, _Scalar) else _simplify_keys(_simplify(value))


_encode = json.JSONEncoder(
    default=_simplify, allow_nan=False, ensure_ascii=False, separators=(",", ":")
).encode

loads = json.JSONDecoder().decode


def dumps(value: Any) -> str:
    with contextlib.suppress(TypeError):
        return clean(_encode(value))
    return clean(_encode(_simplify_keys(value)))


def to_node(value: Any) -> Any:
    return McpGLib.json_parse(dumps(value), -1)


def _check_integer(digits: str) -> None:
    if not -(2**63) <= int(digits) < 2**63:
        raise ValueError(
            f"{digits} has more than 64 bits and would be rounded; give it as a string"
        )


def to_exact_node(value: Any) -> Any:
    """Refuses an integer that a node could only hold as a double."""
    text = dumps(value)
    if _LONG_DIGITS.search(text):
        json.loads(text, parse_int=_check_integer)
    return McpGLib.json_parse(text, -1)


def from_node(node: Any) -> Any:
    return None if node is None else loads(McpGLib.json_to_string(node, False))
