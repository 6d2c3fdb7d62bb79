# SPDX-License-Identifier: LGPL-2.1-or-later
"""Functions as tools, resources and prompts."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gi.repository import GLib, McpGLib

from . import _json, _results
from ._context import Context
from ._errors import ToolError
from ._handler import make_handler
from ._schema import matcher, takes_text
from ._signature import Signature

Arguments = dict[str, Any]
Completions = Mapping[str, Iterable[str] | Callable[[str, Arguments], Any]]

_TEMPLATE_EXPRESSION = re.compile(r"\{[+#./;?&]?([^}]*)\}")


def _bind(
    server: Any, signature: Signature, prepare: Callable[[Arguments], Arguments] | None
) -> Callable[[Any], Any]:
    function, context_name, loads = signature.function, signature.context_name, _json.loads
    main_context = server._main_context

    def call(request: Any) -> Any:
        arguments = loads(request.dup_arguments_text())
        if prepare is not None:
            arguments = prepare(arguments)
        if context_name is not None:
            arguments[context_name] = Context(request, main_context)
        return function(**arguments)

    return call


def _prepare_values(signature: Signature, unwanted: str | None) -> Any:
    """For a tool, whose arguments the library has checked against the schema."""
    decode = signature.decode

    def prepare(arguments: Arguments) -> Any:
        if unwanted is not None:
            arguments.pop(unwanted, None)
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
            if problem := check(arguments):
                raise ValueError(problem)
            return arguments if signature.decode is None else signature.decode(arguments)
        except ValueError as error:
            code = int(McpGLib.ProtocolError.INVALID_PARAMS)
            raise GLib.Error.new_literal(McpGLib.protocol_error_quark(), str(error), code) from None

    return prepare


def _configure(
    feature: Any,
    signature: Signature,
    *,
    title: str | None = None,
    description: str | None = None,
    timeout: float = 0,
    main_thread: bool = False,
) -> bool:
    """Applies the options that all features have, and tells whether it runs on a worker."""
    if not timeout >= 0:
        raise ValueError(f"timeout is a number of seconds, not {timeout!r}")

    blocking = not (signature.is_async or main_thread)
    feature.set_title(title)
    feature.set_description(description or signature.description)
    feature.set_timeout(timeout)
    feature.set_blocking(blocking)
    return blocking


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
        handler = make_handler(complete, _results.answer_completion, feature.get_blocking())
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
    destructive: bool = True,
    open_world: bool = True,
    idempotency: bool = False,
    **options: Any,
) -> Any:
    signature = Signature(function)
    tool = McpGLib.Tool.new(_choose_name(signature, name), None, _json.dumps(signature.schema))
    blocking = _configure(tool, signature, **options)

    hints = McpGLib.ToolHints.NONE
    for wanted, hint in (
        (read_only, McpGLib.ToolHints.READ_ONLY),
        (idempotent, McpGLib.ToolHints.IDEMPOTENT),
        (not destructive, McpGLib.ToolHints.NON_DESTRUCTIVE),
        (not open_world, McpGLib.ToolHints.CLOSED_WORLD),
    ):
        if wanted:
            hints |= hint
    tool.set_hints(hints)
    tool.set_idempotency(idempotency)
    tool.set_exact_numbers(True)
    if (output_schema := signature.get_output_schema()) is not None:
        tool.set_output_schema(_json.dumps(output_schema))

    hides_key = idempotency and "idempotency_key" not in signature.schema["properties"]
    call = _bind(
        server, signature, _prepare_values(signature, "idempotency_key" if hides_key else None)
    )
    server.add_tool(tool, make_handler(call, _results.answer_tool, blocking))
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
    prompt = McpGLib.Prompt.new(_choose_name(signature, name), None)
    blocking = _configure(prompt, signature, **options)

    for member in signature.members:
        description = signature.schema["properties"][member.name].get("description")
        prompt.add_argument(member.name, description, member.required)

    call = _bind(server, signature, _prepare_texts(signature))
    server.add_prompt(prompt, make_handler(call, _results.answer_prompt, blocking))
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
    for member in signature.members:
        if member.required and member.name not in variables:
            raise TypeError(f"{signature.name}() needs {member.name!r}, which is not in {uri}")

    new = McpGLib.Resource.new_template if variables else McpGLib.Resource.new
    resource = new(uri, _choose_name(signature, name), mime_type)
    blocking = _configure(resource, signature, **options)

    call = _bind(server, signature, _prepare_texts(signature) if variables else None)
    answer = functools.partial(_results.answer_resource, mime_type)
    server.add_resource(resource, make_handler(call, answer, blocking))
    if variables:
        _add_completer(server, resource, signature, complete or {})
    return resource
