# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a handler returns, as the answer to its request."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from gi.repository import GLib, McpGLib

from ._errors import clean
from ._json import dumps

Answer = Callable[[Any, Any], None]

_Content = McpGLib.Content
_Result = McpGLib.Result
_BYTES = (bytes, bytearray, memoryview)
_ROLES = {"user": McpGLib.Role.USER, "assistant": McpGLib.Role.ASSISTANT}


@dataclass(frozen=True)
class _Media:
    data: bytes

    def __post_init__(self) -> None:
        if isinstance(self.data, str | os.PathLike):
            raise TypeError(f"{type(self).__name__} takes bytes, not a path or Base64")


@dataclass(frozen=True)
class Image(_Media):
    """An image in a result."""

    mime_type: str = "image/png"


@dataclass(frozen=True)
class Audio(_Media):
    """A sound in a result."""

    mime_type: str = "audio/wav"


@dataclass(frozen=True)
class Message:
    """A message of a prompt, from the "user" or the "assistant"."""

    role: str
    content: Any


BLOCKS = (Image, Audio, Message, _Content)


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
