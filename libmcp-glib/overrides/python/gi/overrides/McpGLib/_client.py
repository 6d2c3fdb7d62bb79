# SPDX-License-Identifier: LGPL-2.1-or-later
"""Clients that take and give plain values: one that blocks, and one to await."""

import asyncio
import base64
import contextlib
import functools
import inspect
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gi
from gi.repository import Gio, GLib, GObject, McpGLib

from . import _json, _loop
from ._context import to_log_level
from ._errors import ToolError, clean, describe
from ._schema import compile_hint

Callback = Callable[..., Any]

_Kind = McpGLib.QuestionKind
_List = McpGLib.ListKind


class Reply:
    """The result of a tool, a resource or a prompt. `json` is all of it, as it came."""

    def __init__(self, result: Any) -> None:
        self.json: dict[str, Any] = _json.from_node(result.to_json())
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


def _check(result: Any) -> Reply:
    reply = Reply(result)
    if not reply.is_error:
        return reply

    error = ToolError(reply.text)
    with contextlib.suppress(ValueError, LookupError, TypeError):
        failure = _json.loads(reply.contents[0]["text"])
        error = ToolError(failure["message"], failure["error"])
        error.details = failure
    raise error


def _describe_all(features: Any) -> list[Any]:
    return [_json.from_node(feature.to_json()) for feature in features]


def _connect(target: Any, env: Any, cwd: Any, headers: Mapping[str, str] | None) -> Any:
    if headers and not isinstance(target, str):
        raise TypeError("headers go only with a URL")
    if (env or cwd) and isinstance(target, (str, McpGLib.Client, Gio.IOStream)):
        raise TypeError("env and cwd go only with a command")

    if isinstance(target, McpGLib.Client):
        return target
    if isinstance(target, Gio.IOStream):
        return McpGLib.Client.new_for_stream(target)

    if isinstance(target, str):
        if "://" not in target:
            raise ValueError(f"{target!r} is not a URL; give a command as a list of arguments")
        gi.require_version("McpGLibHttp", "1")
        from gi.repository import McpGLibHttp

        endpoint = McpGLibHttp.HttpEndpoint.new(target)
        for name, value in (headers or {}).items():
            endpoint.set_header(name, value)
        return endpoint.create_client()

    if not target:
        raise ValueError("The command is empty")
    envp = None if env is None else [f"{k}={v}" for k, v in {**os.environ, **env}.items()]
    argv = [os.fspath(argument) for argument in target]
    return McpGLib.Client.new_for_command(argv, envp, cwd and os.fspath(cwd))


def _answer(inquiry: Any, kind: Any, value: Any) -> None:
    if kind == _Kind.SAMPLING:
        if isinstance(value, str):
            content = {"type": "text", "text": value}
            value = {"role": "assistant", "model": "unknown", "content": content}
        inquiry.answer(_json.to_exact_node(value))
    elif kind == _Kind.ROOTS:
        inquiry.answer(_json.to_exact_node({"roots": [{"uri": uri} for uri in value]}))
    elif value is None or value is False:
        inquiry.decline()
    elif kind == _Kind.URL:
        inquiry.accept(None)
    else:
        inquiry.accept(_json.to_exact_node({} if value is True else value))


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


class _Answerer:
    """Puts a server's questions to the application. It must not refer to the client."""

    def __init__(self, callbacks: dict[Any, Callback]) -> None:
        self.callbacks = callbacks
        self.loop: asyncio.AbstractEventLoop | None = None

    def on_question(self, _client: Any, inquiry: Any) -> bool:
        if inquiry.get_question().get_kind() not in self.callbacks:
            return False
        (self._ask if self.loop is None else _loop.on_loop(self.loop, self._ask))(inquiry)
        return True

    def _ask(self, inquiry: Any) -> None:
        question = inquiry.get_question()
        kind = question.get_kind()
        try:
            value = self.callbacks[kind](_json.from_node(question.get_params()))
            if inspect.isawaitable(value):
                _loop.detach(_answer_later(inquiry, kind, value))
            else:
                _answer(inquiry, kind, value)
        except (Exception, KeyboardInterrupt) as exception:
            inquiry.fail(clean(describe(exception)))


def _new_call(
    wrap: Callable[[Callback], Callback],
    *,
    on_progress: Callback | None = None,
    on_task: Callback | None = None,
    on_log: Callback | None = None,
    log_level: str = "info",
    meta: Mapping[str, Any] | None = None,
    **properties: Any,
) -> Any:
    try:
        call = McpGLib.Call(**properties)
    except TypeError:
        for name in properties.keys() - dir(McpGLib.Call.props):
            raise TypeError(f"Unknown option {name!r}; arguments go in one dict") from None
        raise
    if meta is not None:
        call.set_meta(_json.to_exact_node(dict(meta)))
    if on_progress is not None:
        call.connect("progress", lambda _, *args: wrap(on_progress)(*args))
    if on_task is not None:
        call.connect("task-changed", lambda _, *args: wrap(on_task)(*args))
    if on_log is not None:
        call.set_log_level(to_log_level(log_level))
        call.connect(
            "log-message",
            lambda _, level, logger, data: wrap(on_log)(level.value_nick, _json.from_node(data)),
        )
    return call


class _Client:
    """The methods of both clients. They differ only in how `_invoke` waits."""

    def __init__(
        self,
        target: Any,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Any = None,
        headers: Mapping[str, str] | None = None,
        on_form: Callback | None = None,
        on_url: Callback | None = None,
        on_sampling: Callback | None = None,
        roots: Sequence[str] | None = None,
        **properties: Any,
    ) -> None:
        self._context = _loop.get_context()
        self.raw = _connect(target, env, cwd, headers)
        for name, value in properties.items():
            self.raw.set_property(name, value)

        callbacks = {
            _Kind.FORM: on_form,
            _Kind.URL: on_url,
            _Kind.SAMPLING: on_sampling,
            _Kind.ROOTS: None if roots is None else lambda _: roots,
        }
        self._answerer = _Answerer({kind: f for kind, f in callbacks.items() if f is not None})
        for kind in self._answerer.callbacks:
            self.raw.accept_questions(kind)
        self.raw.connect("question", self._answerer.on_question)

    def _invoke(self, method: str, args: Any, convert: Callback, options: dict[str, Any]) -> Any:
        raise NotImplementedError

    def open(self, **options: Any) -> Any:
        """Connects now. Otherwise the first call does."""
        return self._invoke("open", (), lambda _: None, options)

    def ping(self, **options: Any) -> Any:
        """Checks that the server answers."""
        return self._invoke("ping", (), lambda _: None, options)

    def list_tools(self, **options: Any) -> Any:
        """Gives the definitions of all tools."""
        return self._invoke("list", (_List.TOOLS,), _describe_all, options)

    def list_resources(self, **options: Any) -> Any:
        """Gives the definitions of all resources."""
        return self._invoke("list", (_List.RESOURCES,), _describe_all, options)

    def list_templates(self, **options: Any) -> Any:
        """Gives the definitions of all resource templates."""
        return self._invoke("list", (_List.TEMPLATES,), _describe_all, options)

    def list_prompts(self, **options: Any) -> Any:
        """Gives the definitions of all prompts."""
        return self._invoke("list", (_List.PROMPTS,), _describe_all, options)

    def call_tool(
        self, name: str, arguments: Any = None, *, check: bool = True, **options: Any
    ) -> Any:
        """Calls a tool. An error result raises ToolError, unless `check` is false."""
        args = (name, _json.to_exact_node({} if arguments is None else arguments))
        return self._invoke("call_tool", args, _check if check else Reply, options)

    def wait_task(self, task_id: str, *, check: bool = True, **options: Any) -> Any:
        """Follows a task that an earlier call started."""
        return self._invoke("wait_task", (task_id,), _check if check else Reply, options)

    def read_resource(self, uri: str, **options: Any) -> Any:
        """Reads a resource."""
        return self._invoke("read_resource", (uri,), Reply, options)

    def get_prompt(self, name: str, arguments: Any = None, **options: Any) -> Any:
        """Gets a prompt. Arguments that are not strings are sent as JSON text."""
        texts = {
            k: v if isinstance(v, str) else _json.dumps(v) for k, v in (arguments or {}).items()
        }
        return self._invoke("get_prompt", (name, _json.to_exact_node(texts)), Reply, options)

    def complete(
        self, name: str, argument: str, typed: str = "", *, filled: Any = None, **options: Any
    ) -> Any:
        """Gives suggestions for an argument of a prompt, or for a variable of a URI template."""
        kind = _List.TEMPLATES if "{" in name else _List.PROMPTS
        args = (kind, name, argument, typed, _json.to_exact_node(filled) if filled else None)
        return self._invoke("complete", args, list, options)

    def subscribe(self, uri: str, **options: Any) -> Any:
        """Has `raw` emit resource-updated when a resource changes."""
        return self._invoke("subscribe", (uri,), lambda _: None, options)

    def request(self, method: str, params: Any = None, **options: Any) -> Any:
        """Sends any request."""
        args = (method, None if params is None else _json.to_exact_node(params))
        return self._invoke("request", args, _json.from_node, options)


class BlockingClient(_Client):
    """A client for a command (a list), a URL, a Gio.IOStream or an McpGLib.Client."""

    def _invoke(self, method: str, args: Any, convert: Callback, options: dict[str, Any]) -> Any:
        if any(map(inspect.iscoroutinefunction, self._answerer.callbacks.values())):
            _loop.refuse_running_loop(
                "A blocking call would keep this loop from running its async callbacks; "
                "use AsyncClient"
            )

        cancellable = options.pop("cancellable", None) or Gio.Cancellable()
        raised: list[BaseException] = []

        # PyGObject would only print what a callback raises, even a KeyboardInterrupt.
        def guard(function: Callback) -> Callback:
            def guarded(*args: Any) -> None:
                try:
                    _loop.call_or_detach(function, *args)
                except BaseException as exception:
                    raised.append(exception)
                    cancellable.cancel()

            return guarded

        args = (*args, _new_call(guard, **options) if options else None)
        try:
            if threading.current_thread() is threading.main_thread() and self._context.acquire():
                return convert(self._wait(method, args, cancellable))
            return convert(getattr(self.raw, method)(*args, cancellable))
        finally:
            if raised:
                raise raised[0] from None

    def _wait(self, method: str, args: Any, cancellable: Any) -> Any:
        """Unlike the blocking methods of the library, this lets Ctrl-C through. It releases
        the context."""
        results: list[Any] = []

        self._context.push_thread_default()
        try:
            start = getattr(self.raw, f"{method}_async")
            start(*args, cancellable, lambda _, result: results.append(result))
            _loop.iterate_until(self._context, lambda: results)
        except BaseException:
            cancellable.cancel()
            raise
        finally:
            self._context.pop_thread_default()
            self._context.release()
        return getattr(self.raw, f"{method}_finish")(results[0])

    def close(self) -> None:
        """Ends the connection, and waits for a child to exit."""
        self.raw.close(None)

    def __enter__(self) -> "BlockingClient":
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Client):
    """The same, with methods to await on any asyncio loop. Cancelling one cancels its call."""

    def __init__(self, target: Any, **options: Any) -> None:
        super().__init__(target, **options)
        self._pump = _loop.Pump()
        self._holds = contextlib.ExitStack()

    async def _invoke(
        self, method: str, args: Any, convert: Callback, options: dict[str, Any]
    ) -> Any:
        loop = self._answerer.loop = asyncio.get_running_loop()

        def post(function: Callback) -> Callback:
            return _loop.on_loop(loop, functools.partial(_loop.call_or_detach, function))

        call = _new_call(post, **options) if options else None
        return convert(await self._wait(method, *args, call))

    async def _wait(self, method: str, *args: Any) -> Any:
        loop = asyncio.get_running_loop()
        ready: asyncio.Future[Any] = loop.create_future()
        cancellable = Gio.Cancellable()

        def on_ready(_client: Any, result: Any) -> None:
            if not ready.done():
                ready.set_result(result)

        with self._pump.hold():
            getattr(self.raw, f"{method}_async")(*args, cancellable, _loop.on_loop(loop, on_ready))
            try:
                return getattr(self.raw, f"{method}_finish")(await asyncio.shield(ready))
            except asyncio.CancelledError:
                # The context has to run until the server has been told.
                cancellable.cancel()
                with contextlib.suppress(GLib.Error):
                    getattr(self.raw, f"{method}_finish")(await ready)
                raise

    async def close(self) -> None:
        """Ends the connection, and waits for a child to exit."""
        with self._holds:
            await self._wait("close")

    async def __aenter__(self) -> "AsyncClient":
        await self.open()
        self._holds.enter_context(self._pump.hold())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
