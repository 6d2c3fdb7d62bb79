# SPDX-License-Identifier: LGPL-2.1-or-later
"""Hands the types that only pydantic knows to its TypeAdapter. It is imported only for those."""

import functools
import importlib
import importlib.util
import inspect
import types
import typing
from collections.abc import Callable, Iterable
from typing import Any

Schema = dict[str, Any]
Matcher = Callable[[Schema], Callable[[Any], str | None]]

_PACKAGES = ("pydantic", "pydantic_core", "annotated_types")


def is_installed() -> bool:
    return importlib.util.find_spec("pydantic") is not None


def _load() -> Any:
    return importlib.import_module("pydantic")


def owns(cls: type) -> bool:
    """Whether a class is a model, a constraint or another type that means something to pydantic."""
    return (
        cls.__module__.partition(".")[0] in _PACKAGES
        or hasattr(cls, "__get_pydantic_core_schema__")
        or hasattr(cls, "__pydantic_validator__")
    )


@functools.cache
def _get_serializer(cls: type) -> Any:
    return _load().TypeAdapter(cls)


def simplify(value: Any) -> Any:
    cls: Any = type(value)
    return _get_serializer(cls).dump_python(value, mode="json", by_alias=True)


def _translate_note(note: Any, matcher: Matcher) -> Iterable[Any]:
    pydantic = _load()
    if isinstance(note, str):
        return [pydantic.Field(description=note)]
    if not isinstance(note, dict):
        return [note]

    check = matcher(note)

    def validate(value: Any) -> Any:
        if problem := check(value):
            raise ValueError(problem)
        return value

    return [pydantic.Field(json_schema_extra=note), pydantic.AfterValidator(validate)]


def _translate(hint: Any, matcher: Matcher) -> Any:
    """Pydantic would pass over the text and keywords that our own Annotated hints have."""
    origin: Any = typing.get_origin(hint)
    arguments = typing.get_args(hint)
    if origin is typing.Annotated:
        notes = [each for note in arguments[1:] for each in _translate_note(note, matcher)]
        return origin[_translate(arguments[0], matcher), *notes]
    if origin is types.UnionType:
        origin = typing.Union
    if origin in (typing.Union, list, set, frozenset, tuple, dict) and arguments:
        return origin[tuple(_translate(each, matcher) for each in arguments)]
    return hint


def _describe(error: Any) -> str:
    """Without the input, which pydantic's own text repeats and which may be a secret."""
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, each["loc"])), each["msg"]]))
        for each in error.errors()
    )


def _adapt(hint: Any, mode: str) -> tuple[Schema, Callable[[str], Any]]:
    pydantic = _load()
    try:
        adapter = pydantic.TypeAdapter(hint)
        schema = adapter.json_schema(mode=mode)
    except (pydantic.PydanticUserError, NameError) as error:
        raise TypeError(str(error).partition("\n")[0]) from None

    # A model that contains itself is a bare reference, where the protocol wants an object.
    if "$ref" in schema:
        schema = {**schema["$defs"][schema.pop("$ref").rpartition("/")[2]], **schema}

    def decode(text: str) -> Any:
        try:
            return adapter.validate_json(text)
        except pydantic.ValidationError as error:
            raise ValueError(_describe(error)) from None

    return schema, decode


def adapt_hint(hint: Any, matcher: Matcher, output: bool) -> tuple[Schema, Callable[[str], Any]]:
    """Gives the schema of a type, and the function that reads its JSON text."""
    return _adapt(_translate(hint, matcher), "serialization" if output else "validation")


def adapt_members(
    members: Iterable[Any], matcher: Matcher, closed: bool
) -> tuple[Schema, Callable[[str], Any]]:
    """The same for parameters, which are read into a dict."""

    def collect(**arguments: Any) -> Any:
        return arguments

    parameters = []
    for member in members:
        hint = _translate(member.hint, matcher)
        has_description = getattr(member.default, "description", None) or any(
            getattr(note, "description", None) for note in getattr(hint, "__metadata__", ())
        )
        if member.description and not has_description:
            hint = typing.Annotated[hint, _load().Field(description=member.description)]
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(
            inspect.Parameter(member.name, kind, default=member.default, annotation=hint)
        )
    if not closed:
        parameters.append(inspect.Parameter("_more", inspect.Parameter.VAR_KEYWORD, annotation=Any))

    collect.__dict__["__signature__"] = inspect.Signature(parameters)
    collect.__annotations__ = {each.name: each.annotation for each in parameters}
    return _adapt(collect, "validation")
