# SPDX-License-Identifier: LGPL-2.1-or-later
"""A result in plain values."""

import base64
import contextlib
from typing import Any

from gi.repository import McpGLib

from . import _json
from ._errors import ToolError
from ._schema import compile_hint


class Reply:
    """The result of a tool, a resource or a prompt. `json` is all of it, as it came."""

    def __init__(self, result: Any) -> None:
        self.raw = result
        self.json: dict[str, Any] = _json.loads(result.dup_json_text())
        self.text: str = result.dup_text()
        self.data: Any = self.json.get("structuredContent")
        self.is_error: bool = self.json.get("isError") is True

    @property
    def contents(self) -> list[dict[str, Any]]:
        """The blocks of a tool, the contents of a resource or the messages of a prompt."""
        members = ("content", "contents", "messages")
        return next((self.json[name] for name in members if self.json.get(name)), [])

    @property
    def blob(self) -> bytes | None:
        """The first image, sound or binary resource."""
        for item in self.contents:
            block = item.get("content", item)
            block = block.get("resource", block)
            if (text := block.get("blob", block.get("data"))) is not None:
                return base64.b64decode(text)
        return None

    def parse(self, hint: Any) -> Any:
        """Gives the structured content, or else the text as JSON, as a type such as a dataclass."""
        value = _json.loads(self.text) if self.data is None else _json.loads(_json.dumps(self.data))
        decode = compile_hint(hint).decode
        return value if decode is None else decode(value)

    def __repr__(self) -> str:
        return f"<McpGLib.Reply {self.json!r}>"


def find_changes(reply: Reply) -> Any:
    """The text of structured content repeats it, so changed data is a whole new answer."""
    original = Reply(reply.raw)
    if reply.data != original.data:
        return reply.data
    if reply.text != original.text:
        return reply.text
    if reply.json != original.json:
        return McpGLib.Result.new_from_json_text(_json.dumps(reply.json))
    return reply.raw


def check_reply(result: Any) -> Reply:
    """Raises the failure that an error result tells of."""
    reply = Reply(result)
    if not reply.is_error:
        return reply

    error = ToolError(reply.text)
    with contextlib.suppress(ValueError, LookupError, TypeError):
        failure = _json.loads(reply.contents[0]["text"])
        error = ToolError(failure["message"], failure["error"])
        error.details = failure
    raise error
