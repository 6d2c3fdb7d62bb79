# SPDX-License-Identifier: LGPL-2.1-or-later
"""Clients that take and give plain values: one that blocks, and one to await."""

import asyncio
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
from ._lifespan import Lifespan
from ._questions import Answerer
from ._reply import Reply, check_reply

Callback = Callable[..., Any]

_RawServer = McpGLib.Server
_List = McpGLib.ListKind


def _describe_all(features: Any) -> list[Any]:
    return [_json.from_node(feature.to_json()) for feature in features]


def is_application(target: str) -> bool:
    """Two dots tell an id from a file such as server.py."""
    return target.count(".") >= 2 and bool(Gio.Application.id_is_valid(target))


def check_target(target: Any) -> None:
    if isinstance(target, str) and not is_application(target) and "://" not in target:
        raise ValueError(f"{target!r} is not a URL; give a command as a list of arguments")
    if not target:
        raise ValueError("The command is empty")


def _connect(target: Any, env: Any, cwd: Any, headers: Mapping[str, str] | None) -> Any:
    if headers and not isinstance(target, str):
        raise TypeError("headers go only with a URL")
    if (env or cwd) and isinstance(target, (str, McpGLib.Client, _RawServer, Gio.IOStream)):
        raise TypeError("env and cwd go only with a command")

    if isinstance(target, McpGLib.Client):
        return target
    if isinstance(target, _RawServer):
        return McpGLib.Client.new_for_server(target)
    if isinstance(target, Gio.IOStream):
        return McpGLib.Client.new_for_stream(target)

    check_target(target)
    if isinstance(target, str):
        if is_application(target):
            return McpGLib.Client.new_for_application(target)
        gi.require_version("McpGLibHttp", "1")
        from gi.repository import McpGLibHttp

        endpoint = McpGLibHttp.HttpEndpoint.new(target)
        for name, value in (headers or {}).items():
            endpoint.set_header(name, value)
        return endpoint.create_client()

    envp = None if env is None else [f"{k}={v}" for k, v in {**os.environ, **env}.items()]
    argv = [os.fspath(argument) for argument in target]
    return McpGLib.Client.new_for_command(argv, envp, cwd and os.fspath(cwd))


def new_call(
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
        call.set_meta(_json.to_node(dict(meta)))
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
        self._server = target if isinstance(target, _RawServer) else None
        self._is_in_lifespan = False
        if hasattr(target, "_release_stdout"):
            target._release_stdout()
        for name, value in properties.items():
            self.raw.set_property(name, value)

        self._answerer = Answerer(on_form, on_url, on_sampling, roots)
        for kind in self._answerer.callbacks:
            self.raw.accept_questions(kind)
        self.raw.connect("question", self._answerer.on_question)

    def _invoke(self, method: str, args: Any, convert: Callback, options: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _find_lifespan(self, *, is_in: bool) -> Lifespan | None:
        """That of a server in this process, if it has yet to be entered or left."""
        lifespan: Lifespan | None = getattr(self._server, "_lifespan", None)
        wanted = lifespan is not None and lifespan.is_needed and self._is_in_lifespan == is_in
        return lifespan if wanted else None

    async def _enter_lifespan(self, lifespan: Lifespan) -> None:
        await lifespan.enter(self._server)
        if self._is_in_lifespan:  # through another call meanwhile
            await lifespan.leave()
        self._is_in_lifespan = True

    async def _leave_lifespan(self, lifespan: Lifespan) -> None:
        self._is_in_lifespan = False
        await lifespan.leave()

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
        args = (name, _json.to_node({} if arguments is None else arguments))
        return self._invoke("call_tool", args, check_reply if check else Reply, options)

    def wait_task(self, task_id: str, *, check: bool = True, **options: Any) -> Any:
        """Follows a task that an earlier call started."""
        return self._invoke("wait_task", (task_id,), check_reply if check else Reply, options)

    def read_resource(self, uri: str, **options: Any) -> Any:
        """Reads a resource."""
        return self._invoke("read_resource", (uri,), Reply, options)

    def get_prompt(self, name: str, arguments: Any = None, **options: Any) -> Any:
        """Gets a prompt. Arguments that are not strings are sent as JSON text."""
        texts = {
            k: v if isinstance(v, str) else _json.dumps(v) for k, v in (arguments or {}).items()
        }
        return self._invoke("get_prompt", (name, _json.to_node(texts)), Reply, options)

    def complete(
        self, name: str, argument: str, typed: str = "", *, filled: Any = None, **options: Any
    ) -> Any:
        """Gives suggestions for an argument of a prompt, or for a variable of a URI template."""
        kind = _List.TEMPLATES if "{" in name else _List.PROMPTS
        args = (kind, name, argument, typed, _json.to_node(filled) if filled else None)
        return self._invoke("complete", args, list, options)

    def subscribe(self, uri: str, **options: Any) -> Any:
        """Has `raw` emit resource-updated when a resource changes."""
        return self._invoke("subscribe", (uri,), lambda _: None, options)

    def request(self, method: str, params: Any = None, **options: Any) -> Any:
        """Sends any request."""
        args = (method, None if params is None else _json.to_node(params))
        return self._invoke("request", args, _json.from_node, options)


class BlockingClient(_Client):
    """A client for a command (a list), a URL, an application id, a Server or a stream."""

    def _invoke(self, method: str, args: Any, convert: Callback, options: dict[str, Any]) -> Any:
        if any(map(inspect.iscoroutinefunction, self._answerer.callbacks.values())):
            _loop.refuse_running_loop(
                "A blocking call would keep this loop from running its async callbacks; "
                "use AsyncClient"
            )

        if self._server is not None:
            _loop.refuse_running_loop(
                "A blocking call would keep this loop from running the server; use AsyncClient"
            )
        if lifespan := self._find_lifespan(is_in=False):
            _loop.run(self._enter_lifespan(lifespan))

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

        args = (*args, new_call(guard, **options))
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
        completion = _loop.new_completion(results.append)
        handler = GObject.Object.connect(cancellable, "cancelled", lambda _: completion.cancel())
        if cancellable.is_cancelled():
            completion.cancel()

        self._context.push_thread_default()
        try:
            getattr(self.raw, f"{method}_async")(*args, completion, None)
            _loop.iterate_until(self._context, lambda: results)
        except BaseException:
            cancellable.cancel()
            raise
        finally:
            cancellable.handler_disconnect(handler)
            self._context.pop_thread_default()
            self._context.release()
        return getattr(self.raw, f"{method}_finish")(results[0])

    def close(self) -> None:
        """Ends the connection, and waits for a child to exit."""
        self.raw.close(None)
        if lifespan := self._find_lifespan(is_in=True):
            _loop.run(self._leave_lifespan(lifespan))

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

        if lifespan := self._find_lifespan(is_in=False):
            await self._enter_lifespan(lifespan)
        return convert(await self._wait(method, *args, new_call(post, **options)))

    async def _wait(self, method: str, *args: Any) -> Any:
        loop = asyncio.get_running_loop()
        ready: asyncio.Future[Any] = loop.create_future()

        def on_ready(result: Any) -> None:
            if not ready.done():
                ready.set_result(result)

        cancellable = _loop.new_completion(_loop.on_loop(loop, on_ready))
        with self._pump.hold():
            getattr(self.raw, f"{method}_async")(*args, cancellable, None)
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
        if lifespan := self._find_lifespan(is_in=True):
            await self._leave_lifespan(lifespan)

    async def __aenter__(self) -> "AsyncClient":
        await self.open()
        self._holds.enter_context(self._pump.hold())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
