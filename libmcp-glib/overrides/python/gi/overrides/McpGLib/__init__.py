# SPDX-License-Identifier: LGPL-2.1-or-later
"""Typed functions as tools, resources and prompts, and clients that speak in plain values.

This only adds to the introspected API: every method of the C library stays as it is.
"""

import asyncio
import functools
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

import gi
from gi.overrides import override
from gi.repository import GLib, McpGLib

from . import _features
from ._client import AsyncClient, BlockingClient
from ._context import Context
from ._errors import InputRequired, ToolError
from ._host import Host
from ._lifespan import Lifespan
from ._loop import call_in_context, get_context, refuse_running_loop, run, spawn
from ._middleware import Intercepted, make_interceptor
from ._reply import Reply
from ._results import Audio, Image, Message

__all__ = [
    "AsyncClient",
    "Audio",
    "BlockingClient",
    "Context",
    "Host",
    "Image",
    "InputRequired",
    "Intercepted",
    "Message",
    "Reply",
    "Server",
    "ToolError",
    "run",
    "spawn",
]

_RawServer = McpGLib.Server

_RUN_IN_COROUTINE = (
    "A server cannot be run from a coroutine, whose loop it would block. Do the async setup in "
    "McpGLib.run(), and run the server after that"
)


class Server(_RawServer):  # type: ignore[misc,valid-type]
    """An MCP server. Keyword arguments are its GObject properties."""

    _stdout: TextIO | None = None
    _is_in_lifespan = False
    _main_context: Any = GLib.MainContext.default()

    def __init__(
        self,
        name: str | None = None,
        version: str = "1.0",
        *,
        lifespan: Callable[[Any], Any] | None = None,
        **properties: Any,
    ) -> None:
        name = name or os.path.splitext(os.path.basename(sys.argv[0]))[0]
        super().__init__(name=name, version=version, **properties)
        self._main_context = get_context()
        self._lifespan = Lifespan(lifespan)

        # Until we know how it is served, standard output may belong to the protocol.
        if sys.stdout is not sys.stderr:
            self._stdout, sys.stdout = sys.stdout, sys.stderr

    @functools.cached_property
    def _lifespan(self) -> Lifespan:
        """For a server that was made in C."""
        return Lifespan(None)

    def tool(self, function: Any = None, /, **options: Any) -> Any:
        """Makes a tool of a function, as `@server.tool` or `@server.tool(timeout=5)`."""
        return self._decorate(_features.add_tool, function, options)

    def prompt(self, function: Any = None, /, **options: Any) -> Any:
        """Makes a prompt of a function, as `@server.prompt` or `@server.prompt(name="x")`."""
        return self._decorate(_features.add_prompt, function, options)

    def resource(self, uri: str, **options: Any) -> Any:
        """Serves a URI or a URI template from a function, as `@server.resource("a://{b}")`."""
        if not isinstance(uri, str):
            raise TypeError('A resource needs a URI: @server.resource("scheme://name")')
        return self._decorate(_features.add_resource, None, {"uri": uri, **options})

    def method(self, name: str, /, *, timeout: float = 0, main_thread: bool = False) -> Any:
        """Serves a method of an extension, as `@server.method("example.com/count")`."""
        options = {"name": name, "timeout": timeout, "main_thread": main_thread}
        return self._decorate(_features.add_method, None, options)

    def middleware(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Puts `async def function(call, call_next)` before every handler."""
        interceptor = make_interceptor(function, self._main_context, self._lifespan)
        self._in_context(self.add_interceptor, interceptor)
        return function

    def mount(self, other: Any, prefix: str = "") -> None:
        """Offers what another server does. With the prefix "a", its tool "b" is "a_b"."""
        separator = "_" if prefix[-1:].isalnum() else ""
        self._in_context(_RawServer.mount, self, other, prefix + separator)
        self._lifespan.mounted.append(other)
        # That of the server that was created first is the real one.
        self._stdout, other._stdout = self._stdout or other._stdout, None

    def _decorate(self, add: Callable[..., Any], function: Any, options: dict[str, Any]) -> Any:
        if isinstance(function, str):
            function, options = None, {"name": function, **options}

        def decorator(function: Any) -> Any:
            feature = self._in_context(lambda: add(self, function, **options))
            self.__dict__.setdefault("_features", []).append((function, feature))
            return function

        return decorator if function is None else decorator(function)

    def remove(self, feature: Any) -> bool:
        """Removes a feature, or all that were made of a function."""
        made = self.__dict__.get("_features", [])
        found = [each for function, each in made if feature in (function, each)]
        made[:] = [pair for pair in made if pair[1] not in found]
        if not found and isinstance(feature, McpGLib.Feature):
            found = [feature]
        return sum(self._in_context(_RawServer.remove, self, each) for each in found) > 0

    def notify_resource_updated(self, uri: str) -> None:
        """Tells the clients that subscribed to a resource that it has changed."""
        self._in_context(_RawServer.notify_resource_updated, self, uri)

    def _in_context(self, function: Callable[..., Any], *args: Any) -> Any:
        # Plain handlers run on workers, but a server belongs to its context.
        return call_in_context(self._main_context, function, *args)

    def serve(self, stream: Any) -> Any:
        """Serves one peer on a Gio.IOStream, in a program that runs its own main loop."""
        self._release_stdout()
        self._enter_lifespan()
        return super().serve(stream)

    def export(self, application: Any) -> None:
        """Serves on the bus connection of a Gio.Application."""
        self._release_stdout()
        self._enter_lifespan()
        super().export(application)

    def run(self, http: str | int | None = None, **properties: Any) -> None:
        """Serves standard input and output until they end, or `http` ([HOST:]PORT) until a signal.

        Keyword arguments are properties of McpGLibHttp.HttpServer, such as `token`.
        """
        if http is not None:
            self._run_http(str(http), properties)
        elif properties:
            raise TypeError(f"run() takes {next(iter(properties))} only together with http")
        else:
            self.run_stdio()

    def run_stdio(self) -> bool:
        """Serves standard input and output until they end."""
        refuse_running_loop(_RUN_IN_COROUTINE)
        McpGLib.stdio_claim()
        with _printing_without_waiting():
            self._enter_lifespan()
            try:
                return bool(super().run_stdio())
            finally:
                self._leave_lifespan()

    def _run_http(self, address: str, properties: dict[str, Any]) -> None:
        refuse_running_loop(_RUN_IN_COROUTINE)
        gi.require_version("McpGLibHttp", "1")
        from gi.repository import McpGLibHttp

        self._release_stdout()
        listener = McpGLibHttp.HttpServer(server=self, **properties)
        self._enter_lifespan()
        try:
            listener.listen(address)
            print(listener.get_url(), file=sys.stderr, flush=True)
            listener.run()
        finally:
            self.close()

    def close(self) -> None:
        """Answers what is pending with `shutdown`, drops the handlers and leaves the lifespan."""
        super().close()
        self._leave_lifespan()

    def _enter_lifespan(self) -> None:
        if self._lifespan.is_needed and not self._is_in_lifespan:
            run(self._lifespan.enter(self))
            self._is_in_lifespan = True

    def _leave_lifespan(self) -> None:
        if self._is_in_lifespan:
            self._is_in_lifespan = False
            (spawn if asyncio._get_running_loop() else run)(self._lifespan.leave())

    def _release_stdout(self) -> None:
        if self._stdout is not None and sys.stdout is sys.stderr:
            sys.stdout = self._stdout
        self._stdout = None


class _Log(io.RawIOBase):
    """Leads to stderr, and drops what does not fit where descriptor 2 would block."""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # which does the same for a child, once it is claimed

    def write(self, data: Any) -> int:
        McpGLib.stdio_print(bytes(data))
        return len(data)


@contextmanager
def _printing_without_waiting() -> Iterator[None]:
    buffer = io.BufferedWriter(_Log())
    with (
        io.TextIOWrapper(buffer, errors="backslashreplace", line_buffering=True) as stream,
        redirect_stdout(stream),
        redirect_stderr(stream),
    ):
        yield


Host.__module__ = __name__  # which tells override() the namespace
Host = override(Host)  # type: ignore[misc]
Server = override(Server)  # type: ignore[misc]
