# SPDX-License-Identifier: LGPL-2.1-or-later
"""Functions as tools, resources and prompts."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gi.repository import GLib, McpGLib

from . import _generators, _json, _results
from ._context import Context
from ._errors import ToolError
from ._handler import make_handler
from ._schema import Schema, matcher, takes_text
from ._signature import Signature

Arguments = dict[str, Any]
Completions = Mapping[str, Iterable[str] | Callable[[str, Arguments], Any]]

_TEMPLATE_EXPRESSION = re.compile(r"\{[+#./;?&]?([^}]*)\}")


def _bind(
    server: Any, signature: Signature, prepare: Callable[[Arguments], Arguments] | None
) -> Callable[[Any], Any]:
    function, context_name, loads = signature.function, signature.context_name, _json.loads
    main_context, lifespan, bound = server._main_context, server._lifespan, signature.bound

    def call(request: Any) -> Any:
        arguments = loads(request.dup_arguments_text())
        if bound and (taken := bound & arguments.keys()):
            raise ToolError(f"{min(taken)} is not an argument", "invalid_arguments")
        if prepare is not None:
            arguments = prepare(arguments)
        if context_name is not None:
            arguments[context_name] = Context(request, main_context, lifespan)
        return function(**arguments)

    if signature.yields:
        run = _generators.run_async if signature.is_async else _generators.run
        return lambda request: run(request, call(request))
    return call


def _list_without_null(schema: Schema) -> list[str]:
    """The optional arguments for which a null means that they are absent."""
    return [
        name
        for name, each in schema.get("properties", {}).items()
        if name not in schema.get("required", ())
        and {"type", "anyOf", "$ref"} & each.keys()
        and {"type": "null"} not in each.get("anyOf", ())
    ]


def _prepare_values(signature: Signature, unwanted: str | None) -> Any:
    """For a tool, whose arguments the library has checked unless the signature does."""
    decode = signature.decode
    without_null = _list_without_null(signature.schema) if signature.validates else []

    def prepare(arguments: Arguments) -> Any:
        if unwanted is not None:
            arguments.pop(unwanted, None)
        for name in without_null:
            if name in arguments and arguments[name] is None:
                del arguments[name]
        try:
            return arguments if decode is None else decode(arguments)
        except ValueError as error:
            raise ToolError(str(error), "invalid_arguments") from None

    return None if decode is None and unwanted is None else prepare


def _prepare_texts(signature: Signature) -> Callable[[Arguments], Arguments]:
    """For a prompt or a template, whose arguments are all text whatever their hints."""
    properties = signature.schema["properties"]
    check = matcher(signature.schema)

    def read(name: str, value: Any) -> Any:
        if isinstance(value, str) and not takes_text(properties.get(name, {})):
            try:
                return _json.loads(value)
            except ValueError:
                pass  # the schema has the better message
        return value

    def prepare(texts: Arguments) -> Arguments:
        arguments = {
            k: read(k, v) for k, v in texts.items() if signature.takes_any or k in properties
        }
        try:
            if not signature.validates and (problem := check(arguments)):
                raise ValueError(problem)
            return arguments if signature.decode is None else signature.decode(arguments)
        except ValueError as error:
            code = int(McpGLib.ProtocolError.INVALID_PARAMS)
            raise GLib.Error.new_literal(McpGLib.protocol_error_quark(), str(error), code) from None

    return prepare


def _create(
    cls: Any,
    definition: dict[str, Any],
    signature: Signature,
    *,
    title: str | None = None,
    description: str | None = None,
    annotations: Mapping[str, Any] | None = None,
    meta: Mapping[str, Any] | None = None,
    icons: Iterable[str | Mapping[str, Any]] | None = None,
    timeout: float = 0,
    main_thread: bool = False,
) -> Any:
    """Makes a feature of its own part of a definition, and the options that all features have."""
    if not timeout >= 0:
        raise ValueError(f"timeout is a number of seconds, not {timeout!r}")

    definition = {
        **definition,
        "title": title,
        "description": description or signature.description,
        "annotations": {**definition.get("annotations", {}), **(annotations or {})} or None,
        "_meta": meta,
        "icons": icons and [{"src": each} if isinstance(each, str) else each for each in icons],
    }
    feature = cls.new_from_json(
        _json.to_node({key: value for key, value in definition.items() if value is not None})
    )
    feature.set_timeout(timeout)
    feature.set_blocking(not (signature.is_async or main_thread))
    return feature


def _make_handler(
    server: Any, feature: Any, call: Callable[[Any], Any], answer: _results.Answer
) -> Any:
    return make_handler(call, answer, server._main_context if feature.get_blocking() else None)


def _add_completer(server: Any, feature: Any, signature: Signature, given: Completions) -> None:
    properties = signature.schema["properties"]
    sources: dict[str, Any] = {}

    for name, schema in properties.items():
        choices = [
            value for each in schema.get("anyOf", [schema]) for value in each.get("enum", ())
        ]
        if choices:
            sources[name] = choices
    for name, source in given.items():
        sources[name] = source if callable(source) else list(source)

    def complete(request: Any) -> Any:
        name, typed = request.get_completion_argument()
        source, typed = sources.get(name, ()), typed or ""
        if callable(source):
            return source(typed, _json.loads(request.dup_arguments_text()))
        return [each for each in source if str(each).casefold().startswith(typed.casefold())]

    if sources:
        handler = _make_handler(server, feature, complete, _results.answer_completion)
        server.set_completer(feature, handler)


def _choose_name(signature: Signature, name: str | None) -> str:
    if not name and signature.name == "<lambda>":
        raise TypeError("A lambda needs name=")
    return name or signature.name


def _check_names(signature: Signature, names: Iterable[str], where: str) -> None:
    for name in names:
        if name not in signature.schema["properties"] and not signature.takes_any:
            raise TypeError(f"{signature.name}() has no parameter {name!r}, which {where} names")


def add_tool(
    server: Any,
    function: Callable[..., Any],
    *,
    name: str | None = None,
    read_only: bool = False,
    idempotent: bool = False,
    destructive: bool | None = None,
    open_world: bool = True,
    idempotency: bool = False,
    input_schema: Schema | None = None,
    output_schema: Schema | None = None,
    **options: Any,
) -> Any:
    signature = Signature(function)
    _check_names(signature, (input_schema or {}).get("properties", ()), "input_schema")
    hints = {
        "readOnlyHint": read_only or None,
        "idempotentHint": idempotent or None,
        "destructiveHint": destructive,
        "openWorldHint": None if open_world else False,
    }
    definition = {
        "name": _choose_name(signature, name),
        "inputSchema": input_schema or signature.schema,
        "outputSchema": output_schema or signature.get_output_schema(),
        "annotations": {key: value for key, value in hints.items() if value is not None},
    }
    tool = _create(McpGLib.Tool, definition, signature, **options)
    tool.set_idempotency(idempotency)
    tool.set_exact_numbers(True)
    tool.set_validate(input_schema is not None or not signature.validates)

    hides_key = idempotency and "idempotency_key" not in signature.schema["properties"]
    call = _bind(
        server, signature, _prepare_values(signature, "idempotency_key" if hides_key else None)
    )
    server.add_tool(tool, _make_handler(server, tool, call, _results.answer_tool))
    return tool


def add_prompt(
    server: Any,
    function: Callable[..., Any],
    *,
    name: str | None = None,
    complete: Completions | None = None,
    **options: Any,
) -> Any:
    signature = Signature(function)
    _check_names(signature, complete or (), "complete")
    arguments = [
        {
            "name": key,
            **({"description": each["description"]} if "description" in each else {}),
            "required": key in signature.schema.get("required", ()),
        }
        for key, each in signature.schema["properties"].items()
    ]
    definition = {"name": _choose_name(signature, name), "arguments": arguments or None}
    prompt = _create(McpGLib.Prompt, definition, signature, **options)

    call = _bind(server, signature, _prepare_texts(signature))
    server.add_prompt(prompt, _make_handler(server, prompt, call, _results.answer_prompt))
    _add_completer(server, prompt, signature, complete or {})
    return prompt


def add_resource(
    server: Any,
    function: Callable[..., Any],
    *,
    uri: str,
    name: str | None = None,
    mime_type: str | None = None,
    complete: Completions | None = None,
    **options: Any,
) -> Any:
    signature = Signature(function)
    variables = [
        variable.rstrip("*").partition(":")[0]
        for expression in _TEMPLATE_EXPRESSION.findall(uri)
        for variable in expression.split(",")
    ]
    _check_names(signature, variables, uri)
    _check_names(signature, complete or (), "complete")
    for key in signature.schema.get("required", ()):
        if key not in variables:
            raise TypeError(f"{signature.name}() needs {key!r}, which is not in {uri}")

    definition = {
        "uriTemplate" if variables else "uri": uri,
        "name": _choose_name(signature, name),
        "mimeType": mime_type,
    }
    resource = _create(McpGLib.Resource, definition, signature, **options)

    call = _bind(server, signature, _prepare_texts(signature) if variables else None)
    answer = functools.partial(_results.answer_resource, mime_type)
    server.add_resource(resource, _make_handler(server, resource, call, answer))
    if variables:
        _add_completer(server, resource, signature, complete or {})
    return resource


def add_method(
    server: Any,
    function: Callable[..., Any],
    *,
    name: str,
    timeout: float = 0,
    main_thread: bool = False,
) -> Any:
    signature = Signature(function)
    method = McpGLib.CustomMethod.new(name)
    method.set_timeout(timeout)
    method.set_blocking(not (signature.is_async or main_thread))

    call = _bind(server, signature, _prepare_texts(signature))
    handler = _make_handler(server, method, call, _results.answer_method)
    server.add_feature(method, None, handler)
    return method
