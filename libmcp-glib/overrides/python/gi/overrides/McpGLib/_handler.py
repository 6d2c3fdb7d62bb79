# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls a Python function for a request, and sees to it that the request is answered."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from types import CoroutineType
from typing import Any

from gi.repository import GObject

from . import _json, _loop
from ._errors import InputRequired, ToolError, new_error, to_error
from ._results import Answer
from ._workers import keep_thread_state

# asyncio holds its tasks weakly.
_waiting: set["asyncio.Task[None]"] = set()


def make_handler(call: Callable[[Any], Any], answer: Answer, worker_of: Any = None) -> Any:
    """Gives an McpHandler. What `call` returns for the request is awaited if it has to be.

    For a handler that runs on a worker, `worker_of` is the server's main context.
    """
    blocking = worker_of is not None

    def handler(request: Any, *_: Any) -> bool:
        if blocking:
            keep_thread_state()
        try:
            value = call(request)
            if type(value) is str or not inspect.isawaitable(value):
                answer(request, value)
            elif blocking:
                _loop.post(worker_of, lambda: _start(request, value, answer))
            else:
                _start(request, value, answer)
        except BaseException as exception:
            _fail(request, exception)
        return True

    return handler


def _start(request: Any, awaitable: Awaitable[Any], answer: Answer) -> bool:
    if (loop := _loop.get_host_loop()) is not None:
        loop.call_soon_threadsafe(_start, request, awaitable, answer)
        return True

    task = _loop.start(_finish(request, awaitable, answer))
    if task.done():
        return True

    cancellable = request.get_cancellable()
    thread = threading.get_ident()
    cancel_later = _loop.on_loop(task.get_loop(), task.cancel)

    def cancel(_: Any) -> None:
        (task.cancel if threading.get_ident() == thread else cancel_later)()

    handler = GObject.Object.connect(cancellable, "cancelled", cancel)
    if cancellable.is_cancelled():
        task.cancel()

    def forget(_: Any) -> None:
        _waiting.discard(task)
        cancellable.handler_disconnect(handler)
        if isinstance(awaitable, CoroutineType):
            awaitable.close()  # in case it was cancelled before it began

    _waiting.add(task)
    task.add_done_callback(forget)
    return True


async def _finish(request: Any, awaitable: Awaitable[Any], answer: Answer) -> None:
    try:
        answer(request, await awaitable)
    except GeneratorExit:
        raise
    except BaseException as exception:
        _fail(request, exception)


def _find_cause(exception: BaseException) -> BaseException:
    """Of what an asyncio.TaskGroup raises, the first failure, or else a question."""
    if not isinstance(exception, BaseExceptionGroup):
        return exception
    causes = map(_find_cause, exception.exceptions)
    return min(causes, key=lambda cause: isinstance(cause, InputRequired))


def _fail(request: Any, exception: BaseException) -> None:
    exception = _find_cause(exception)
    if isinstance(exception, InputRequired):
        request.return_error(
            exception.inner or new_error("input_required", "A question has no answer yet")
        )
        return
    if isinstance(exception, asyncio.CancelledError):
        request.return_error(new_error("failed", "The handler was cancelled"))
        return

    try:
        if isinstance(exception, ToolError):
            for key, value in exception.details.items():
                request.set_failure_detail(key, _json.to_node(value))
        error = to_error(exception, request.get_name())
    except Exception as second:
        error = to_error(second, request.get_name())
    request.return_error(error)
