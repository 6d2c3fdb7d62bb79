# SPDX-License-Identifier: LGPL-2.1-or-later
"""Type hints as JSON Schema, with the way back from a valid JSON value to that type."""

import base64
import contextlib
import dataclasses
import datetime
import decimal
import enum
import inspect
import pathlib
import re
import types
import typing
import uuid
from collections import abc
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from gi.repository import GLib, McpGLib

from . import _json, _pydantic

Schema = dict[str, Any]
Decoder = Callable[[Any], Any]

NO_DEFAULT: Any = inspect.Parameter.empty


class Shape(NamedTuple):
    """The schema of a type, and its decoder unless the JSON value will do as it is."""

    schema: Schema
    decode: Decoder | None = None
    validates: bool = False  # the decoder checks all that the schema says


class Member(NamedTuple):
    """A parameter of a function, or a field of a record."""

    name: str
    hint: Any
    required: bool
    default: Any = NO_DEFAULT
    description: str | None = None


def _string(format: str, decode: Decoder) -> Shape:
    return Shape({"type": "string", "format": format}, decode)


_DURATION = re.compile(
    r"(?P<sign>-)?P(?=.)(?:(?P<weeks>N)W)?(?:(?P<days>N)D)?"
    r"(?:T(?=.)(?:(?P<hours>N)H)?(?:(?P<minutes>N)M)?(?:(?P<seconds>N)S)?)?".replace(
        "N", r"[0-9.]+"
    )
)


def _read_duration(value: str | float) -> datetime.timedelta:
    if not isinstance(value, str):
        return datetime.timedelta(seconds=value)
    if not (match := _DURATION.fullmatch(value)):
        raise ValueError(f"{value!r} is not a duration such as P2DT1H30M, in weeks or less")
    parts = {unit: float(n) for unit, n in match.groupdict().items() if n and unit != "sign"}
    return datetime.timedelta(**parts) * (-1 if match["sign"] else 1)


_SCALARS: dict[Any, Shape] = {
    Any: Shape({}),
    object: Shape({}),
    None: Shape({"type": "null"}),
    type(None): Shape({"type": "null"}),
    str: Shape({"type": "string"}),
    bool: Shape({"type": "boolean"}),
    int: Shape({"type": "integer"}, int),
    float: Shape({"type": "number"}, float),
    bytes: Shape(
        {"type": "string", "contentEncoding": "base64"},
        lambda text: base64.b64decode(text, validate=True),
    ),
    decimal.Decimal: Shape({"type": ["string", "number"]}, lambda x: decimal.Decimal(str(x))),
    datetime.datetime: _string("date-time", datetime.datetime.fromisoformat),
    datetime.date: _string("date", datetime.date.fromisoformat),
    datetime.time: _string("time", datetime.time.fromisoformat),
    datetime.timedelta: Shape(
        {"type": ["string", "number"], "description": "Seconds, or a duration such as PT1H30M"},
        _read_duration,
    ),
    uuid.UUID: _string("uuid", uuid.UUID),
    pathlib.Path: Shape({"type": "string"}, pathlib.Path),
}

_ARRAYS: dict[Any, Any] = {
    list: list,
    set: set,
    frozenset: frozenset,
    tuple: tuple,
    abc.Sequence: list,
    abc.Collection: list,
    abc.Iterable: list,
    abc.Set: frozenset,
}

_BAD_VALUE = (ValueError, TypeError, ArithmeticError)
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", float: "number"}


def is_record(hint: Any) -> bool:
    if typing.get_origin(hint) is typing.Annotated:
        return is_record(hint.__origin__)
    return isinstance(hint, type) and (
        dataclasses.is_dataclass(hint)
        or (issubclass(hint, dict) and hasattr(hint, "__total__"))
        or getattr(hint, "__pydantic_root_model__", True) is False
    )


def read_hints(owner: Any, names: dict[str, Any] | None = None) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner, localns=names, include_extras=True)
    except NameError as error:
        raise TypeError(
            f"{owner.__name__}: {error}; a hint that is a string, or under `from __future__ import "
            "annotations`, can only name what the top level of its module has by now"
        ) from None


def matcher(schema: Schema) -> Callable[[Any], str | None]:
    """Gives a function that says what is wrong with a value, if anything."""
    compiled = McpGLib.Schema.new(_json.to_node(schema))

    def check(value: Any) -> str | None:
        try:
            compiled.validate(_json.to_node(value))
        except GLib.Error as error:
            return str(error.message)
        return None

    return check


def takes_text(schema: Schema) -> bool:
    if "anyOf" in schema:
        return any(map(takes_text, schema["anyOf"]))
    return "string" in schema.get("type", "string")


def _refuse_pydantic(cls: type) -> None:
    """To ignore its constraints would let in what the author meant to keep out."""
    if _pydantic.owns(cls):
        raise TypeError(f"{cls.__name__} needs pydantic 2")


def _survives_json(default: Any) -> bool:
    """The library fills in the defaults of a schema. Any other is left to Python."""
    try:
        _json.to_node(default)
    except (TypeError, ValueError):
        return False
    return True


def _choices(values: Iterable[Any]) -> Schema:
    values = [value.value if isinstance(value, enum.Enum) else value for value in values]
    kinds = {_JSON_TYPES.get(type(value)) for value in values}
    if len(kinds) == 1 and None not in kinds:
        return {"type": kinds.pop(), "enum": values}
    return {"enum": values}


def _unchanged(value: Any) -> Any:
    return value


class Compiler:
    """Builds one schema. Records are written in place, except those that contain themselves."""

    def __init__(self, *, output: bool = False) -> None:
        self._output = output
        self._open: set[type] = set()
        self._names: dict[type, str] = {}
        self._records: dict[type, Shape] = {}

    def finish(self, schema: Schema) -> Schema:
        definitions = {name: self._records[cls].schema for cls, name in self._names.items()}
        return {**schema, "$defs": definitions} if definitions else schema

    def shape(self, hint: Any) -> Shape:
        origin = typing.get_origin(hint) or hint
        arguments = typing.get_args(hint)

        if origin is typing.Annotated:
            return self._annotated(arguments[0], arguments[1:])
        if isinstance(origin, type):
            _refuse_pydantic(origin)
        if origin is typing.Literal:
            members = {each.value: each for each in arguments if isinstance(each, enum.Enum)}
            return Shape(_choices(arguments), (lambda x: members.get(x, x)) if members else None)
        if origin is typing.Union or origin is types.UnionType:
            return self._union(arguments)
        if getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly"):
            return self.shape(arguments[0])
        if origin in _SCALARS:
            return _SCALARS[origin]
        if origin is tuple and arguments and arguments[-1] is not ...:
            return self._tuple(arguments)
        if origin in _ARRAYS:
            return self._array(_ARRAYS[origin], arguments[0] if arguments else Any)
        if origin in (dict, abc.Mapping, abc.MutableMapping):
            return self._mapping(*(arguments or (str, Any)))
        if isinstance(hint, type) and issubclass(hint, enum.Enum):
            return Shape(_choices(hint), hint)
        if isinstance(hint, type) and issubclass(hint, tuple) and hasattr(hint, "_fields"):
            return self._named_tuple(hint)
        if is_record(hint):
            return self._record(hint)
        if hasattr(hint, "__supertype__"):  # NewType
            return self.shape(hint.__supertype__)
        if type(hint).__name__ == "TypeAliasType":  # the type statement of Python 3.12
            return self.shape(hint.__value__)
        raise TypeError(f"{hint!r} has no JSON Schema")

    def members(self, members: Iterable[Member], *, closed: bool) -> Shape:
        """Gives the shape of an object."""
        properties, required, decoders = {}, [], []

        for member in members:
            try:
                schema, decode, _ = self.shape(member.hint)
                _refuse_pydantic(type(member.default))
            except TypeError as error:
                raise TypeError(f"{member.name}: {error}") from None
            schema = dict(schema)
            if member.description:
                schema.setdefault("description", member.description)
            if member.default is not None and _survives_json(member.default):
                schema["default"] = member.default
            if member.required:
                required.append(member.name)
            if decode is not None:
                decoders.append((member.name, decode))
            properties[member.name] = schema

        def decode_members(values: dict[str, Any]) -> dict[str, Any]:
            values = dict(values)
            for name, decode in decoders:
                if name in values:
                    try:
                        values[name] = decode(values[name])
                    except _BAD_VALUE as error:
                        raise ValueError(f"{name}: {error}") from None
            return values

        schema = {"type": "object", "properties": properties}
        if required:
            schema["required"] = required
        if closed:
            schema["additionalProperties"] = False
        return Shape(schema, decode_members if decoders else None)

    def _annotated(self, hint: Any, notes: Iterable[Any]) -> Shape:
        schema, decode, _ = self.shape(hint)
        for note in notes:
            _refuse_pydantic(type(note))
            if isinstance(note, str):
                schema = {**schema, "description": note}
            elif isinstance(note, dict):
                schema = {**schema, **note}
        return Shape(schema, decode)

    def _array(self, container: Any, hint: Any) -> Shape:
        items, decode, _ = self.shape(hint)
        schema = {"type": "array", "items": items}
        if decode is None:
            return Shape(schema, None if container is list else container)
        return Shape(schema, lambda values: container(map(decode, values)))

    def _tuple(self, hints: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(hint) for hint in hints]
        decoders = [shape.decode or _unchanged for shape in shapes]
        schema = {
            "type": "array",
            "prefixItems": [shape.schema for shape in shapes],
            "minItems": len(shapes),
            "maxItems": len(shapes),
        }
        return Shape(schema, lambda xs: tuple(f(x) for f, x in zip(decoders, xs, strict=True)))

    def _named_tuple(self, cls: Any) -> Shape:
        """It is written as the tuple that it is, and read by position or by name."""
        hints, defaults = read_hints(cls), cls._field_defaults
        members = [
            Member(name, hints.get(name, Any), name not in defaults, defaults.get(name, NO_DEFAULT))
            for name in cls._fields
        ]
        named, decode, _ = self.members(members, closed=True)
        listed = {
            "type": "array",
            "prefixItems": [{"title": name, **each} for name, each in named["properties"].items()],
            "minItems": len(members) - len(defaults),
            "maxItems": len(members),
        }

        def build(value: Any) -> Any:
            if isinstance(value, list):
                value = dict(zip(cls._fields, value, strict=False))
            return cls(**(decode or _unchanged)(value))

        return Shape(listed if self._output else {"anyOf": [named, listed]}, build)

    def _mapping(self, key_hint: Any, value_hint: Any) -> Shape:
        key = self._key(key_hint)
        values, value, _ = self.shape(value_hint)
        schema = {"type": "object", **({"additionalProperties": values} if values else {})}
        if key is None and value is None:
            return Shape(schema)
        decode_key, decode_value = key or _unchanged, value or _unchanged
        return Shape(schema, lambda xs: {decode_key(k): decode_value(v) for k, v in xs.items()})

    def _key(self, hint: Any) -> Decoder | None:
        """In JSON every key is text."""
        if hint in (str, Any):
            return None
        schema, decode, _ = self.shape(hint)
        check, is_text = matcher(schema), takes_text(schema)

        def decode_key(text: str) -> Any:
            key = text
            if not is_text:
                with contextlib.suppress(ValueError):  # the schema has the better message
                    key = _json.loads(text)
            if problem := check(key):
                raise ValueError(f"the key {text!r}: {problem}")
            return (decode or _unchanged)(key)

        return decode_key

    def _union(self, hints: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(hint) for hint in hints]
        schema = {"anyOf": [shape.schema for shape in shapes]}
        choices = [shape for shape in shapes if shape.schema != {"type": "null"}]
        checks: dict[int, Callable[[Any], str | None]] = {}

        def fits(index: int, value: Any) -> bool:
            # Compiled on first use, when every record that it refers to is complete.
            if index not in checks:
                checks[index] = matcher(self.finish(choices[index].schema))
            return checks[index](value) is None

        def decode(value: Any) -> Any:
            if value is None or (type(value) in (int, float) and type(value) in hints):
                return value

            # A schema cannot tell a date from other text, so the decoder has the last word.
            errors = []
            for index, choice in enumerate(choices):
                if len(choices) == 1 or fits(index, value):
                    try:
                        return (choice.decode or _unchanged)(value)
                    except _BAD_VALUE as error:
                        errors.append(str(error))
            raise ValueError("; ".join(errors) or "it fits none of the types")

        return Shape(schema, decode if any(shape.decode for shape in choices) else None)

    def _record(self, cls: Any) -> Shape:
        if cls in self._open:
            name = self._names.setdefault(cls, f"{cls.__name__}{len(self._names) or ''}")
            return Shape(
                {"$ref": f"#/$defs/{name}"},
                lambda value: (self._records[cls].decode or _unchanged)(value),
            )

        self._open.add(cls)
        shape = self.members(self._fields(cls), closed=not self._output)
        self._open.remove(cls)

        if dataclasses.is_dataclass(cls):
            build: Any = cls
            decode = shape.decode or _unchanged
            shape = Shape(shape.schema, lambda values: build(**decode(values)))
        self._records[cls] = shape
        return shape

    def _fields(self, cls: Any) -> Iterable[Member]:
        hints = read_hints(cls, {cls.__name__: cls})

        if not dataclasses.is_dataclass(cls):
            for name, hint in hints.items():
                # __required_keys__ is wrong where annotations are strings.
                inner = hint.__origin__ if typing.get_origin(hint) is typing.Annotated else hint
                marker = getattr(typing.get_origin(inner), "_name", None)
                required = name in cls.__required_keys__ and marker != "NotRequired"
                yield Member(name, hint, required or marker == "Required")
            return

        for field in dataclasses.fields(cls):
            if self._output:
                yield Member(field.name, hints[field.name], True)
            elif field.init and field.default is not dataclasses.MISSING:
                yield Member(field.name, hints[field.name], False, field.default)
            elif field.init:
                required = field.default_factory is dataclasses.MISSING
                yield Member(field.name, hints[field.name], required)


def _compile(
    ours: Callable[[Compiler], Shape], theirs: Callable[[], tuple[Schema, Decoder]], output: bool
) -> Shape:
    compiler = Compiler(output=output)
    try:
        schema, decode, _ = ours(compiler)
    except TypeError as error:
        if not _pydantic.is_installed():
            raise
        try:
            schema, read = theirs()
        except TypeError as second:
            raise (second if "needs pydantic" in str(error) else error) from None
        return Shape(schema, lambda value: read(_json.dumps(value)), validates=True)
    return Shape(compiler.finish(schema), decode)


def compile_hint(hint: Any, *, output: bool = False) -> Shape:
    return _compile(
        lambda compiler: compiler.shape(hint),
        lambda: _pydantic.adapt_hint(hint, matcher, output),
        output,
    )


def compile_members(members: list[Member], *, closed: bool) -> Shape:
    return _compile(
        lambda compiler: compiler.members(members, closed=closed),
        lambda: _pydantic.adapt_members(members, matcher, closed),
        False,
    )
