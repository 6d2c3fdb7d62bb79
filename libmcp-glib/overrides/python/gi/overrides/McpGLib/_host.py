# SPDX-License-Identifier: LGPL-2.1-or-later
"""Many servers for one application, in plain values."""

import asyncio
import contextlib
import functools
import inspect
import os
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

from gi.repository import GLib, GObject, McpGLib

from . import _json, _loop
from ._client import check_target, is_application, new_call
from ._errors import ToolError
from ._questions import Answerer, Callback
from ._reply import Reply, check_reply

_RawHost = McpGLib.Host
_Server = McpGLib.HostServer
_Path = str | os.PathLike[str]

# What on_approve may give: whether to allow the call, and whether to remember that.
_DECISIONS = {True: (True, False), "always": (True, True), "never": (False, True)}


def _describe(entry: Any) -> dict[str, Any]:
    definition = _json.from_node(entry.get_tool().to_json())
    return {**definition, "name": entry.get_name(), "server": entry.get_server().get_name()}


def _get_kind(error: Any) -> str:
    if error.domain == GLib.quark_to_string(McpGLib.error_quark()):
        return str(McpGLib.Error(error.code).value_nick).replace("-", "_")

    late = (McpGLib.ClientError.TIMEOUT, McpGLib.ClientError.STALLED)
    is_late = any(error.matches(McpGLib.client_error_quark(), int(code)) for code in late)
    return "timeout" if is_late else "upstream_error"


async def _decide(context: Any, on_approve: Callback, approval: Any) -> None:
    task = asyncio.current_task()
    assert task is not None
    cancel = _loop.on_loop(task.get_loop(), lambda _: task.cancel())
    GObject.Object.connect(approval.get_cancellable(), "cancelled", cancel)

    allowed = remember = False
    try:
        value = on_approve(
            _describe(approval.get_tool()), _json.from_node(approval.get_arguments())
        )
        value = await value if inspect.isawaitable(value) else value
        allowed, remember = _DECISIONS.get(value, (False, False))
    except Exception:
        traceback.print_exc()
    finally:
        _loop.post(context, lambda: (approval.allow if allowed else approval.deny)(remember))


class Host(_RawHost):  # type: ignore[misc,valid-type]
    """The servers of the given files, and any that are added. It is a Gio.ListModel of them."""

    def __init__(
        self,
        *files: _Path,
        state_directory: _Path | None = None,
        on_approve: Callback | None = None,
        on_form: Callback | None = None,
        on_url: Callback | None = None,
        on_sampling: Callback | None = None,
        roots: Sequence[str] | None = None,
        **properties: Any,
    ) -> None:
        directory = state_directory and os.fspath(state_directory)
        super().__init__(state_directory=directory, **properties)
        self._context = _loop.get_context()
        self._pump = _loop.Pump()
        self._holds = contextlib.ExitStack()
        self._on_approve = on_approve
        self._answerer = Answerer(on_form, on_url, on_sampling, roots)

        for kind in self._answerer.callbacks:
            self.accept_questions(kind)
        self.connect("question", self._answerer.on_question)
        if on_approve is not None:
            self.connect("approve", Host._approve)
        for path in files:
            self.add_file(os.fspath(path))

    def _approve(self, approval: Any) -> bool:
        assert self._on_approve is not None
        work = _decide(self._context, self._on_approve, approval)
        loop = self._answerer.loop
        (_loop.spawn if loop is None else _loop.on_loop(loop, _loop.spawn))(work)
        return True

    def add(
        self,
        name: str,
        target: str | Sequence[_Path],
        *,
        env: Mapping[str, str] | None = None,
        cwd: _Path | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Adds a command (a list), a URL or an application id. Gives its HostServer."""

        check_target(target)
        if not name:
            raise ValueError("The name is empty")

        def add() -> Any:
            if not isinstance(target, str):
                envp = McpGLib.environ_new_for_session()
                for key, value in (env or {}).items():
                    envp = GLib.environ_setenv(envp, key, value, True)
                argv = [os.fspath(word) for word in target]
                server = _Server.new_for_command(name, argv, envp, cwd and os.fspath(cwd))
            elif is_application(target):
                server = _Server.new_for_application(name, target)
            else:
                fields = _json.to_node(dict(headers or {})).dup_object()
                server = _Server.new_for_url(name, target, fields)
            self.add_server(server)
            return server

        return _loop.call_in_context(self._context, add)

    def list_tools(self) -> list[dict[str, Any]]:
        """Gives the definitions, each with its name for a model and the name of its "server"."""
        return _loop.call_in_context(self._context, lambda: list(map(_describe, self.get_tools())))

    async def _wait(self, method: str, *args: Any) -> Any:
        loop = self._answerer.loop = asyncio.get_running_loop()
        ready: asyncio.Future[Any] = loop.create_future()
        cancellable = _loop.new_completion(_loop.on_loop(loop, ready.set_result))
        start = functools.partial(getattr(self, f"{method}_async"), *args, cancellable, None)

        with self._pump.hold():
            _loop.call_in_context(self._context, start)
            try:
                result = await asyncio.shield(ready)
            except asyncio.CancelledError:
                cancellable.cancel()
                await ready
                raise
            return _loop.call_in_context(self._context, getattr(self, f"{method}_finish"), result)

    async def wait(self, timeout: float = 30) -> None:
        """Waits until each server has given its tools or has failed, or the time is up."""
        await self._wait("wait", timeout)

    async def call_tool(
        self, name: str, arguments: Any = None, *, check: bool = True, **options: Any
    ) -> Reply:
        """Calls a tool. Any failure raises ToolError or, without `check`, is an error result."""
        loop = asyncio.get_running_loop()
        call = new_call(
            lambda each: _loop.on_loop(loop, functools.partial(_loop.call_or_detach, each)),
            **options,
        )
        node = _json.to_node({} if arguments is None else arguments)
        if not isinstance(_json.from_node(node), dict):
            raise ToolError("The arguments must be an object", "invalid_arguments")

        try:
            result = await self._wait("call_tool", name, node, call)
        except GLib.Error as error:
            result = McpGLib.Result.new()
            result.add_text(_json.dumps({"error": _get_kind(error), "message": error.message}))
            result.set_is_error(True)
        return check_reply(result) if check else Reply(result)

    async def close(self) -> None:
        """Ends every server, and waits for the children to exit."""
        with self._holds:
            await self._wait("close")

    async def __aenter__(self) -> "Host":
        self._holds.enter_context(self._pump.hold())
        await self.wait()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
