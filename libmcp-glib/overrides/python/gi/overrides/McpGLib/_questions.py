# SPDX-License-Identifier: LGPL-2.1-or-later
"""Puts a server's questions to an application's callbacks."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from gi.repository import GObject, McpGLib

from . import _json, _loop
from ._errors import clean, describe

Callback = Callable[..., Any]

_Kind = McpGLib.QuestionKind


def _answer(inquiry: Any, kind: Any, value: Any) -> None:
    if kind == _Kind.SAMPLING:
        if isinstance(value, str):
            content = {"type": "text", "text": value}
            value = {"role": "assistant", "model": "unknown", "content": content}
        inquiry.answer(_json.to_node(value))
    elif kind == _Kind.ROOTS:
        inquiry.answer(_json.to_node({"roots": [{"uri": uri} for uri in value]}))
    elif value is None or value is False:
        inquiry.decline()
    elif kind == _Kind.URL:
        inquiry.accept(None)
    else:
        inquiry.accept(_json.to_node({} if value is True else value))


async def _answer_later(inquiry: Any, kind: Any, awaitable: Any) -> None:
    task = asyncio.current_task()
    assert task is not None
    cancel = _loop.on_loop(task.get_loop(), lambda _: task.cancel())
    cancellable = inquiry.get_cancellable()
    handler = GObject.Object.connect(cancellable, "cancelled", cancel)
    try:
        _answer(inquiry, kind, await awaitable)
    except Exception as exception:
        inquiry.fail(clean(describe(exception)))
    finally:
        cancellable.handler_disconnect(handler)


class Answerer:
    """It must not refer to the client."""

    def __init__(
        self,
        on_form: Callback | None,
        on_url: Callback | None,
        on_sampling: Callback | None,
        roots: Sequence[str] | None,
    ) -> None:
        given = {
            _Kind.FORM: on_form,
            _Kind.URL: on_url,
            _Kind.SAMPLING: on_sampling,
            _Kind.ROOTS: None if roots is None else lambda *_: roots,
        }
        self.callbacks = {kind: each for kind, each in given.items() if each is not None}
        self.loop: asyncio.AbstractEventLoop | None = None

    def on_question(self, _source: Any, *args: Any) -> bool:
        """For a client's signal, or a host's, whose server the callback gets too."""
        *server, inquiry = args
        if inquiry.get_question().get_kind() not in self.callbacks:
            return False
        (self._ask if self.loop is None else _loop.on_loop(self.loop, self._ask))(inquiry, *server)
        return True

    def _ask(self, inquiry: Any, *server: Any) -> None:
        question = inquiry.get_question()
        kind = question.get_kind()
        try:
            value = self.callbacks[kind](_json.from_node(question.get_params()), *server)
            if inspect.isawaitable(value):
                _loop.spawn(_answer_later(inquiry, kind, value))
            else:
                _answer(inquiry, kind, value)
        except (Exception, KeyboardInterrupt) as exception:
            inquiry.fail(clean(describe(exception)))
