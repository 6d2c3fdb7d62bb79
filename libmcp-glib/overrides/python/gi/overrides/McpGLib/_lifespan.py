# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a server sets up before it serves, and takes down afterwards."""

import asyncio
import contextlib
import inspect
from collections.abc import Callable
from typing import Any


class Lifespan:
    """Entered by its first user and left by its last, together with those of mounted servers."""

    def __init__(self, function: Callable[[Any], Any] | None) -> None:
        if inspect.isasyncgenfunction(function):
            function = contextlib.asynccontextmanager(function)
        elif inspect.isgeneratorfunction(function):
            function = contextlib.contextmanager(function)
        self._function = function
        self._n_users = 0
        self._task: asyncio.Task[None] | None = None
        self._entered: asyncio.Future[None]
        self._over: asyncio.Event
        self.mounted: list[Any] = []
        self.value: Any = None

    @property
    def is_needed(self) -> bool:
        return self._function is not None or any(each._lifespan.is_needed for each in self.mounted)

    async def _hold(self, server: Any) -> None:
        """One task enters and leaves, as task groups and cancel scopes demand."""
        async with contextlib.AsyncExitStack() as stack:
            manager: Any = self._function(server) if self._function else contextlib.nullcontext()
            if hasattr(manager, "__aenter__"):
                self.value = await stack.enter_async_context(manager)
            else:
                self.value = stack.enter_context(manager)
            for other in self.mounted:
                await other._lifespan.enter(other)
                stack.push_async_callback(other._lifespan.leave)
            self._entered.set_result(None)
            await self._over.wait()

    async def enter(self, server: Any) -> None:
        if self._task is None:
            self._entered = asyncio.get_running_loop().create_future()
            self._over = asyncio.Event()
            self._task = asyncio.create_task(self._hold(server))

        task = self._task
        await asyncio.wait([self._entered, task], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            self._task = None
            task.result()
        self._n_users += 1

    async def leave(self) -> None:
        self._n_users -= 1
        if self._n_users == 0 and self._task is not None:
            task, self._task = self._task, None
            self._over.set()
            await task
