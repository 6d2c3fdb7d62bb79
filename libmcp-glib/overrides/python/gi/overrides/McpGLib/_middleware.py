# SPDX-License-Identifier: LGPL-2.1-or-later
"""Functions as interceptors."""

import inspect
from collections.abc import Callable
from typing import Any

from gi.repository import McpGLib

from . import _json, _results
from ._context import Context
from ._handler import make_handler
from ._lifespan import Lifespan
from ._reply import Reply, find_changes

_ANSWERS: dict[str, _results.Answer] = {
    "tools/call": _results.answer_tool,
    "prompts/get": _results.answer_prompt,
    "resources/read": lambda request, value: _results.answer_resource(None, request, value),
    "completion/complete": _results.answer_completion,
}


class Intercepted(Context):
    """A request on its way to its handler. `arguments` may be changed."""

    def __init__(self, request: Any, main_context: Any, lifespan: Lifespan) -> None:
        super().__init__(request, main_context, lifespan)
        self.method: str = request.get_method()
        self.name: str = request.get_name()
        self.arguments: dict[str, Any] = _json.loads(request.dup_arguments_text())
        self._sent = _json.dumps(self.arguments)
        self._reply: Reply | None = None

    async def _proceed(self, arguments: Any = None) -> Reply:
        if arguments is None or arguments is self:
            arguments = self.arguments
        changed = _json.to_node(arguments) if _json.dumps(arguments) != self._sent else None
        reply: Reply = await self._call_inside("proceed", (changed,), Reply)
        self._reply = reply
        return reply


def _answer(request: Any, value: Any) -> None:
    if isinstance(value, Reply):
        value = find_changes(value)
    if isinstance(value, McpGLib.Result):
        request.return_result(value)
    else:
        _ANSWERS.get(request.get_method(), _results.answer_method)(request, value)


def make_interceptor(function: Callable[..., Any], main_context: Any, lifespan: Lifespan) -> Any:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        raise TypeError("Middleware takes two arguments: the call, and call_next") from None

    async def intercept(request: Any) -> Any:
        call = Intercepted(request, main_context, lifespan)
        value = function(call, call._proceed)
        if inspect.isawaitable(value):
            value = await value
        return call._reply if value is None else value

    return make_handler(intercept, _answer)
