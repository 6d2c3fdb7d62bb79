# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a handler returns, as the answer to its request."""

import inspect
import mimetypes
import os
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from gi.repository import GLib, McpGLib

from ._errors import clean
from ._json import can_hold, dumps
from ._reply import Reply, find_changes

Answer = Callable[[Any, Any], None]

_Content = McpGLib.Content
_Result = McpGLib.Result
_BYTES = (bytes, bytearray, memoryview)
_ROLES = {"user": McpGLib.Role.USER, "assistant": McpGLib.Role.ASSISTANT}


@dataclass(frozen=True, init=False)
class _Media:
    data: bytes
    mime_type: str

    _DEFAULT_TYPE: ClassVar[str]

    def __init__(
        self,
        data: bytes | None = None,
        mime_type: str | None = None,
        *,
        path: str | os.PathLike[str] | None = None,
    ) -> None:
        if isinstance(data, str | os.PathLike) or (data is None) == (path is None):
            raise TypeError(f"{type(self).__name__} takes bytes or path=, not a path or Base64")
        if path is not None:
            data = Path(path).read_bytes()
            mime_type = mime_type or mimetypes.guess_type(path)[0]
        object.__setattr__(self, "data", data)
        object.__setattr__(self, "mime_type", mime_type or self._DEFAULT_TYPE)


class Image(_Media):
    """An image in a result."""

    _DEFAULT_TYPE = "image/png"


class Audio(_Media):
    """A sound in a result."""

    _DEFAULT_TYPE = "audio/wav"


@dataclass(frozen=True)
class Message:
    """A message of a prompt, from the "user" or the "assistant"."""

    role: str
    content: Any


BLOCKS = (Image, Audio, Message, _Content)


def check_result_hint(hint: Any) -> None:
    """Refuses a class that no result can be made of, before a handler has acted in vain."""
    origin = typing.get_origin(hint)
    if origin is typing.Annotated:
        check_result_hint(hint.__origin__)
    elif origin is not None:
        for each in typing.get_args(hint):
            check_result_hint(each)
    elif isinstance(hint, type) and hint not in (Any, object) and not inspect.isabstract(hint):
        known = issubclass(hint, (*BLOCKS, _Result, Reply)) or getattr(hint, "_is_protocol", False)
        if not known and not any(map(can_hold, [hint, *type.__subclasses__(hint)])):
            raise TypeError(f"the result, {hint.__name__}, cannot be converted to JSON")


def _to_content(value: Any, uri: str, mime_type: str | None) -> Any:
    if isinstance(value, _Content):
        return value
    if isinstance(value, Image):
        return _Content.new_image(GLib.Bytes.new(bytes(value.data)), value.mime_type)
    if isinstance(value, Audio):
        return _Content.new_audio(GLib.Bytes.new(bytes(value.data)), value.mime_type)
    if isinstance(value, _BYTES):
        data = GLib.Bytes.new(bytes(value))
        return _Content.new_blob_resource(uri, mime_type or "application/octet-stream", data)
    if isinstance(value, Message):
        if value.role not in _ROLES:
            raise ValueError(f'A role is "user" or "assistant", not {value.role!r}')
        content = _to_content(value.content, uri, mime_type)
        content.set_role(_ROLES[value.role])
        return content
    return _Content.new_text(clean(value) if isinstance(value, str) else dumps(value))


def _return_blocks(request: Any, values: Any, uri: str, mime_type: str | None = None) -> None:
    result = _Result.new()
    for value in values:
        result.add(_to_content(value, uri, mime_type))
    request.return_result(result)


def _as_blocks(value: Any) -> Any:
    """Gives the blocks that a value stands for, or None if it is data."""
    if value is None:
        return ()
    if isinstance(value, BLOCKS + _BYTES):
        return (value,)
    if isinstance(value, list | tuple) and any(isinstance(item, BLOCKS) for item in value):
        return value
    return None


def answer_tool(request: Any, value: Any) -> None:
    if isinstance(value, str):
        request.return_text(clean(value))
    elif isinstance(value, Reply):
        answer_tool(request, find_changes(value))
    elif isinstance(value, _Result):
        request.return_result(value)
    elif (blocks := _as_blocks(value)) is not None:
        _return_blocks(request, blocks, f"result:{request.get_name()}")
    else:
        request.return_structured_text(dumps(value))


def answer_prompt(request: Any, value: Any) -> None:
    if isinstance(value, _Result):
        request.return_result(value)
        return

    messages = value if isinstance(value, list | tuple) else _as_blocks(value)
    if messages is None:
        messages = [value]
    if any(isinstance(each, Mapping) for each in messages):
        raise TypeError("A prompt gives text or McpGLib.Message(role, content), not a dict")
    _return_blocks(request, messages, "result:prompt")


def answer_resource(mime_type: str | None, request: Any, value: Any) -> None:
    uri = request.get_name()

    if value is None:
        code = int(McpGLib.ProtocolError.RESOURCE_NOT_FOUND)
        raise GLib.Error.new_literal(McpGLib.protocol_error_quark(), f"No resource {uri}", code)
    if isinstance(value, str):
        request.return_text(clean(value))
    elif isinstance(value, _Result):
        request.return_result(value)
    elif (blocks := _as_blocks(value)) is not None:
        _return_blocks(request, blocks, uri, mime_type)
    else:
        text = _Content.new_text_resource(uri, mime_type or "application/json", dumps(value))
        _return_blocks(request, [text], uri)


def answer_completion(request: Any, values: Any) -> None:
    request.return_completions([clean(str(value)) for value in values or ()])


def answer_method(request: Any, value: Any) -> None:
    request.return_json(dumps({} if value is None else value), None)
