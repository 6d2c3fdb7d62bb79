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
import types
import uuid
from collections.abc import Mapping, Set
from typing import Any

from gi.repository import McpGLib

from . import _pydantic
from ._errors import clean

_Scalar = str | int | float | None
# Stands for a number in a string, since the encoder has no other way to be given digits.
_MARK = uuid.uuid4().hex
_MARKED = re.compile(f'"{_MARK}([^"]*)"')


class Number(float):
    """A float that was written with more digits than it holds. They are kept for its text."""

    __slots__ = ("_digits",)
    _digits: str
    is_in_use = False

    def __new__(cls, digits: str) -> "Number":
        self = super().__new__(cls, digits)
        self._digits = str(digits)
        Number.is_in_use = True
        return self

    def __repr__(self) -> str:
        return self._digits


def _parse_float(digits: str) -> float:
    value = float(digits)
    shortest = repr(value)
    if shortest == digits or decimal.Decimal(shortest) == decimal.Decimal(digits):
        return value
    return Number(digits)


def _write_duration(value: datetime.timedelta) -> str:
    sign, value = ("-", -value) if value.days < 0 else ("", value)
    seconds = f"{value.seconds}.{value.microseconds:06}".rstrip("0").removesuffix(".")
    return f"{sign}P{f'{value.days}D' if value.days else ''}T{seconds}S"


def can_hold(cls: type) -> bool:
    """Whether `dumps` takes the instances of a class."""
    plain = (str, int, float, types.NoneType, list, tuple, Mapping, Set, enum.Enum)
    as_text = (bytes, bytearray, memoryview, pathlib.PurePath, uuid.UUID, decimal.Decimal)
    times = (datetime.date, datetime.time, datetime.timedelta)
    known = issubclass(cls, (*plain, *as_text, *times))
    return known or dataclasses.is_dataclass(cls) or _pydantic.owns(cls)


def _simplify(value: Any) -> Any:
    if hasattr(value, "__pydantic_serializer__"):
        return _pydantic.simplify(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, bytes | bytearray | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return _write_duration(value)
    if isinstance(value, pathlib.PurePath | uuid.UUID | decimal.Decimal):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return list(value)
    if _pydantic.owns(type(value)):
        return _pydantic.simplify(value)
    advice = "; an await is missing" if inspect.isawaitable(value) else ""
    raise TypeError(f"{type(value).__name__} cannot be converted to JSON{advice}")


def _simplify_keys(value: Any) -> Any:
    """The encoder asks `_simplify` about values only, and not about floats."""
    if isinstance(value, Number):
        return f"{_MARK}{value!r}"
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

loads = json.JSONDecoder(parse_float=_parse_float).decode


def dumps(value: Any) -> str:
    if not Number.is_in_use:
        with contextlib.suppress(TypeError):
            return clean(_encode(value))
    return clean(_MARKED.sub(r"\1", _encode(_simplify_keys(value))))


def to_node(value: Any) -> Any:
    return McpGLib.json_parse_full(dumps(value), -1, McpGLib.JsonFlags.EXACT)


def from_node(node: Any) -> Any:
    return None if node is None else loads(McpGLib.json_to_string(node, False))
