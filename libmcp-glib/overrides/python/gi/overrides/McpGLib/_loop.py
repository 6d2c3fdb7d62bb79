# SPDX-License-Identifier: LGPL-2.1-or-later
"""Where asyncio meets the GLib main context.

Whichever of the two the program runs has to drive the other. PyGObject joins them from 3.50 on,
but only once the program has installed its event loop; a handler should work without that.
"""

import asyncio
import concurrent.futures
import contextlib
import inspect
import selectors
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any, TypeVar

from gi.repository import GLib, GObject, McpGLib

T = TypeVar("T")

_TAKE_OVER_INTERVAL = 0.02
_LONGEST_WAIT = 86400


def get_context() -> Any:
    return GLib.MainContext.get_thread_default() or GLib.MainContext.default()


class GuestLoop(asyncio.SelectorEventLoop):
    """An ordinary asyncio loop that takes its turns from a main context."""

    def __init__(self, context: Any) -> None:
        # PyGObject 3.50 makes _async methods awaitable on a loop that has this attribute.
        self._context = context
        self._guest_selector = selectors.DefaultSelector()
        self._watch: Any = None
        self._in_turn = False
        self._is_woken = False
        self.escaped: BaseException | None = None
        super().__init__(self._guest_selector)
        self._watch_descriptors()

    def start(self, coroutine: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """Runs a coroutine up to its first wait. Only for use while the loop is not running."""
        self._in_turn = True
        task = self.create_task(coroutine)
        self._take_turn()
        return task

    def call_soon(self, *args: Any, **kwargs: Any) -> asyncio.Handle:  # type: ignore[override]
        self._wake()
        return super().call_soon(*args, **kwargs)

    def call_at(self, *args: Any, **kwargs: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        self._wake()
        return super().call_at(*args, **kwargs)

    def _wake(self) -> None:
        if not self._is_woken and not self._in_turn:
            self._is_woken = True
            self._set_alarm(0)

    def _take_turn(self) -> None:
        self._in_turn = True
        self._is_woken = False
        self._set_alarm(None)
        try:
            # Stopped beforehand, a loop polls once without waiting and runs what is ready.
            self.stop()
            self.run_forever()
        except (KeyboardInterrupt, SystemExit) as exception:
            # The task that raised it has it too. Whoever gave the loop this turn is not concerned.
            self.escaped = exception
        finally:
            self._in_turn = False
            if self._watch is None:
                self._watch_descriptors()
            self._set_alarm(self._get_timeout())

    def _get_timeout(self) -> float | None:
        # There is no public way to ask a loop when it next has work.
        ready, timers = self._ready, self._scheduled  # type: ignore[attr-defined]
        if ready:
            return 0
        return min(max(timers[0].when() - self.time(), 0), _LONGEST_WAIT) if timers else None

    def _set_alarm(self, seconds: float | None) -> None:
        # One source does for both, since PyGObject 3.42 leaks for each callback that it is given.
        if self._watch is not None:
            now = GLib.get_monotonic_time()
            self._watch.set_ready_time(-1 if seconds is None else now + int(seconds * 1e6))

    def _watch_descriptors(self) -> None:
        channel = GLib.IOChannel.unix_new(self._guest_selector.fileno())
        self._watch = GLib.io_create_watch(channel, GLib.IOCondition.IN)
        self._watch.set_callback(self._on_descriptors)
        self._watch.attach(self._context)

    def _on_descriptors(self, *_: Any) -> bool:
        # A coroutine is in a blocking call that runs the context. Its turn watches again.
        if self._in_turn:
            self._watch = None
            return False
        self._take_turn()
        return True


_guests = threading.local()

# asyncio holds its tasks weakly.
_detached: set["asyncio.Task[Any]"] = set()


def _get_guest() -> GuestLoop:
    context = get_context()
    loops: dict[int, GuestLoop] = _guests.__dict__.setdefault("loops", {})
    if hash(context) not in loops:
        loops[hash(context)] = GuestLoop(context)
    return loops[hash(context)]


def start(coroutine: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Starts a coroutine from a callback of the main context."""
    running = asyncio._get_running_loop()
    return _get_guest().start(coroutine) if running is None else running.create_task(coroutine)


def spawn(awaitable: Awaitable[T]) -> "asyncio.Task[T]":
    """Starts async work from a callback, such as a button's, and returns at its first wait."""

    async def wait() -> T:
        return await awaitable

    task = start(wait())
    if not task.done():
        _detached.add(task)
        task.add_done_callback(_detached.discard)
    return task


def get_host_loop() -> asyncio.AbstractEventLoop | None:
    """The loop for which this thread runs the main context, if it is that of a Pump."""
    loop: asyncio.AbstractEventLoop | None = getattr(_guests, "host", None)
    return loop if loop is not None and loop.is_running() else None


def call_or_detach(function: Callable[..., Any], *args: Any) -> None:
    """Calls a callback that may be async."""
    if inspect.isawaitable(value := function(*args)):
        spawn(value)


def refuse_running_loop(message: str) -> None:
    if asyncio._get_running_loop() is not None:
        raise RuntimeError(message)


def iterate_until(context: Any, condition: Callable[[], object]) -> None:
    """Runs a context, and raises a Ctrl-C even if it hit a callback, where PyGObject ends it."""
    interrupts: list[None] = []

    def on_interrupt(*_: Any) -> None:
        interrupts.append(None)
        raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, on_interrupt))
        while not interrupts and not condition():
            context.iteration(True)
    if interrupts:
        raise KeyboardInterrupt


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    """Is asyncio.run() on the GLib main context, which servers and GIO need to be running."""
    if asyncio._get_running_loop() is not None:
        coroutine.close()
        raise RuntimeError("McpGLib.run() cannot be called from a running event loop")

    context = get_context()
    loop = _get_guest()
    loop.escaped = None
    task = loop.start(coroutine)
    try:
        iterate_until(context, lambda: task.done() or loop.escaped)
        if loop.escaped is not None and not task.done():
            raise loop.escaped
    except BaseException:
        task.cancel()
        iterate_until(context, task.done)
        if not task.cancelled():
            task.exception()  # or asyncio reports it as lost
        raise
    return task.result()


class Pump:
    """Runs a main context on a thread, for as long as a loop that knows no GLib waits for it."""

    def __init__(self) -> None:
        self._context = get_context()
        self._lock = threading.Lock()
        self._n_holds = 0
        self._is_running = False

    @contextlib.contextmanager
    def hold(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        # The program runs a guest's context itself, if only later. A thread would run its GTK too.
        is_guest = isinstance(loop, GuestLoop) and loop._context == self._context
        if is_guest or self._context.is_owner():
            yield
            return

        with self._lock:
            self._n_holds += 1
            if not self._is_running:
                self._is_running = True
                threading.Thread(
                    target=self._run, args=[loop], name="mcp-glib", daemon=True
                ).start()
        try:
            yield
        finally:
            with self._lock:
                self._n_holds -= 1
            self._context.wakeup()

    def _run(self, loop: asyncio.AbstractEventLoop) -> None:
        _guests.host = loop
        pause = threading.Event()
        while True:
            with self._lock:
                self._is_running = self._n_holds > 0
                if not self._is_running:
                    return
            if self._context.acquire():
                self._context.iteration(True)
                self._context.release()
            else:
                pause.wait(_TAKE_OVER_INTERVAL)


def on_loop(loop: asyncio.AbstractEventLoop, function: Callable[..., Any]) -> Callable[..., None]:
    """Gives a function that any thread can call to have `function` called on `loop`."""

    def call(*args: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(function, *args)

    return call


def new_completion(on_finished: Callable[[Any], object]) -> Any:
    """Gives the cancellable for an _async method, which then needs no callback."""
    completion = McpGLib.Completion()
    GObject.Object.connect(completion, "finished", lambda _, result: on_finished(result))
    return completion


def post(context: Any, function: Callable[[], object]) -> Any:
    """Has a context call a function. Gives the source."""

    def call(*_: Any) -> bool:
        function()
        return False

    source = GLib.idle_source_new()
    source.set_priority(GLib.PRIORITY_DEFAULT)
    GObject.source_set_closure(source, call)
    source.attach(context)
    return source


def call_in_context(context: Any, function: Callable[..., T], *args: Any) -> T:
    """Calls a function as the owner of a context, and waits for it."""
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()

    def call() -> None:
        if not outcome.done():
            try:
                outcome.set_result(function(*args))
            except BaseException as exception:
                outcome.set_exception(exception)

    source = post(context, call)

    # The context may have no owner, or lose it before the source is dispatched.
    while not outcome.done():
        if context.acquire():
            call()
            context.release()
        else:
            concurrent.futures.wait([outcome], _TAKE_OVER_INTERVAL)
    source.destroy()
    return outcome.result()
