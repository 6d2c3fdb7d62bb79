# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python values as JSON. They cross to C as text, which costs less than building nodes."""

import base64
import dataclasses
import datetime
import decimal
import enum
import json
import pathlib
import uuid
from collections.abc import Mapping, Set
from typing import Any

from gi.repository import McpGLib

from ._errors import clean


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
    raise TypeError(f"{type(value).__name__} cannot be converted to JSON")


_encode = json.JSONEncoder(
    default=_simplify, allow_nan=False, ensure_ascii=False, separators=(",", ":")
).encode

loads = json.JSONDecoder().decode


def dumps(value: Any) -> str:
    return clean(_encode(value))


def to_node(value: Any) -> Any:
    return McpGLib.json_parse(dumps(value), -1)


def from_node(node: Any) -> Any:
    return None if node is None else loads(McpGLib.json_to_string(node, False))
