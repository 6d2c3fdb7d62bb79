# SPDX-License-Identifier: LGPL-2.1-or-later
"""A handler's view of its call."""

import asyncio
import concurrent.futures
import contextlib
import hashlib
import inspect
import threading
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from gi.repository import GLib, GObject, McpGLib

from . import _json, _loop
from ._errors import InputRequired, ToolError, clean, from_inner_error
from ._lifespan import Lifespan
from ._reply import Reply, check_reply
from ._schema import Member, compile_hint, compile_members, is_record


def to_log_level(name: str) -> Any:
    level = getattr(McpGLib.LogLevel, name.upper(), None)
    if level is None:
        raise ValueError(f"Unknown log level {name!r}")
    return level


async def _at_once(value: Any) -> Any:
    return value


def _inline(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """A form has no references, by which pydantic writes an Enum, and no default of null."""
    named = definitions.get(schema.get("$ref", "").rpartition("/")[2], {})
    schema = {k: v for k, v in {**named, **schema}.items() if k != "$ref" and v is not None}
    if "anyOf" in schema:
        schema["anyOf"] = [_inline(each, definitions) for each in schema["anyOf"]]
    if isinstance(schema.get("items"), dict):
        schema["items"] = _inline(schema["items"], definitions)
    return schema


def _form_field(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    # A form has no null: an optional field is one that may be left out.
    choices = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    if len(choices) == 1:
        schema = {**choices[0], **{key: value for key, value in schema.items() if key != "anyOf"}}

    is_scalar = schema.get("type") in ("string", "integer", "number", "boolean")
    if not is_scalar and not {"enum", "anyOf"} & set(schema.get("items", ())):
        raise TypeError(f"{name}: a form has only text, numbers, booleans and choices")
    return schema


class Context:
    """Given to a parameter with this type. Its methods work on any thread and need no await."""

    def __init__(self, request: Any, main_context: Any, lifespan: Lifespan) -> None:
        self.request = request
        self._main_context = main_context
        self._lifespan = lifespan
        self._asked: Counter[str] = Counter()
        self._task: Any = None

    @property
    def caller(self) -> str | None:
        """The identity that the transport verified."""
        caller: str | None = self.request.get_caller()
        return caller

    @property
    def client_name(self) -> str | None:
        """What the client says that it is."""
        name: str | None = self.request.get_client_name()
        return name

    @property
    def lifespan(self) -> Any:
        """What the server's lifespan has yielded."""
        return self._lifespan.value

    @property
    def meta(self) -> Any:
        """The `_meta` of the request."""
        return _json.from_node(self.request.dup_meta())

    @property
    def time_left(self) -> float:
        """The seconds until the deadline."""
        return float(self.request.get_time_left())

    @property
    def cancellable(self) -> Any:
        """The Gio.Cancellable that fires on a cancellation, the deadline or a disconnect."""
        return self.request.get_cancellable()

    @property
    def cancelled(self) -> bool:
        """Whether the call is over, so that nobody waits for its answer."""
        return bool(self.cancellable.is_cancelled())

    def check_cancelled(self) -> None:
        """Leaves the handler if the call is over."""
        self.cancellable.set_error_if_cancelled()

    def sleep(self, seconds: float) -> None:
        """Is time.sleep() for a plain handler, but leaves it as soon as the call is over."""
        if self._main_context.is_owner():
            raise RuntimeError("context.sleep() would block the main loop; await asyncio.sleep()")

        over = threading.Event()
        cancellable = self.cancellable
        handler = GObject.Object.connect(cancellable, "cancelled", lambda _: over.set())
        try:
            if not cancellable.is_cancelled():
                over.wait(seconds)
        finally:
            cancellable.handler_disconnect(handler)
        self.check_cancelled()

    def progress(self, done: float, total: float = 0, message: str | None = None) -> None:
        """Reports progress, if the client asked for it."""
        self.request.report_progress(done, total, message and clean(message))

    def log(self, data: Any, level: str = "info", logger: str | None = None) -> None:
        """Sends a log message, if the client asked for its level."""
        severity = to_log_level(level)
        if severity >= self.request.get_log_level():
            self.request.log(severity, logger, _json.to_node(data))

    def start_task(self, *, required: bool = False) -> str | None:
        """Turns the call into a task and gives its id, or None for a client without tasks."""
        try:
            self._task = self.request.start_task()
        except GLib.Error as error:
            missing = int(McpGLib.ProtocolError.MISSING_CAPABILITY)
            if required or not error.matches(McpGLib.protocol_error_quark(), missing):
                raise
            return None
        return str(self._task.get_id())

    def set_status(self, message: str) -> None:
        """Says what the task is doing, if the call is one."""
        if self._task is not None:
            self._task.set_status_message(clean(message))

    def once(self, key: str, function: Callable[[], Any]) -> Any:
        """Calls a function in the handler's first run only, and gives its result as JSON has it.

        If the function gives something to await, so does this.
        """
        saved = _json.from_node(self.request.dup_saved(key))
        if saved is not None:
            return _at_once(saved["value"]) if saved["awaited"] else saved["value"]

        def save(value: Any, awaited: bool) -> Any:
            node = _json.to_node({"value": value, "awaited": awaited})
            self.request.save(key, node)
            return _json.from_node(node)["value"]

        async def save_later(awaitable: Awaitable[Any]) -> Any:
            return save(await awaitable, True)

        value = function()
        return save_later(value) if inspect.isawaitable(value) else save(value, False)

    def ask(self, message: str, hint: Any = str, *, key: str | None = None) -> Any:
        """Asks the user for a value or a flat record of a type. Gives None if they refuse."""
        if is_record(hint):
            schema, decode, _ = compile_hint(hint)
        else:
            schema, decode, _ = compile_members([Member("value", hint, True)], closed=False)
        fields = {
            name: _form_field(name, _inline(each, schema.get("$defs", {})))
            for name, each in schema["properties"].items()
        }

        content = self._fill_in(message, fields, schema.get("required", []), key)
        if content is None:
            return None
        try:
            value = content if decode is None else decode(content)
        except ValueError as error:
            raise ToolError(f"The user's answer is not valid: {error}") from None
        return value if is_record(hint) else value["value"]

    def confirm(self, message: str, *, key: str | None = None) -> bool:
        """Asks the user whether to go on."""
        return self._fill_in(message, {}, [], key) is not None

    def open_url(self, message: str, url: str, *, key: str | None = None) -> bool:
        """Asks the user to visit a page, and tells whether they agreed to."""
        question = McpGLib.Question.new_url(clean(message), url)
        return bool(self._put(question, message, key)["action"] == "accept")

    def sample(self, prompt: str, *, max_tokens: int = 1024, key: str | None = None) -> str:
        """Has the client's model answer a prompt."""
        question = McpGLib.Question.new_sampling(clean(prompt), max_tokens)
        content = self._put(question, prompt, key)["content"]
        blocks = content if isinstance(content, list) else [content]
        return "\n".join(block["text"] for block in blocks if "text" in block)

    def roots(self) -> list[str]:
        """Gives the URIs of the folders that the client works in."""
        return [
            root["uri"] for root in self._put(McpGLib.Question.new_roots(), "", "roots")["roots"]
        ]

    def gather(self, *questions: Callable[[], Any]) -> list[Any]:
        """Puts the questions of several functions in one round, and gives their results."""
        answers = []
        for question in questions:
            with contextlib.suppress(InputRequired):
                answers.append(question())
        if len(answers) < len(questions):
            raise InputRequired
        return answers

    def read_resource(self, uri: str) -> Any:
        """Reads a resource of this server, and gives a Reply. An async handler awaits it."""
        return self._call_inside("read_resource", (None, uri), Reply)

    def call_tool(self, name: str, arguments: Any = None) -> Any:
        """The same for a tool. A failure raises ToolError."""
        args = (None, name, _json.to_node(arguments or {}))
        return self._call_inside("call_tool", args, check_reply)

    def _call_inside(self, method: str, args: Any, convert: Callable[[Any], Reply]) -> Any:
        is_async = asyncio._get_running_loop() is not None
        if not is_async and self._main_context.is_owner():
            raise RuntimeError(f"{method}() would block the main loop; make the handler async")

        outcome: concurrent.futures.Future[Any] = concurrent.futures.Future()
        outcome.set_running_or_notify_cancel()
        start = getattr(self.request, f"{method}_async")

        def begin() -> None:
            start(*args, _loop.new_completion(outcome.set_result), None)

        def finish(result: Any) -> Reply:
            try:
                return convert(getattr(self.request, f"{method}_finish")(result))
            except GLib.Error as error:
                raise from_inner_error(error) from None

        async def wait() -> Reply:
            _loop.post(self._main_context, begin)
            return finish(await asyncio.wrap_future(outcome))

        if is_async:
            return wait()
        _loop.post(self._main_context, begin)
        return finish(outcome.result())

    def _fill_in(
        self, message: str, fields: dict[str, Any], required: list[str], key: str | None
    ) -> dict[str, Any] | None:
        form = _json.dumps({"type": "object", "properties": fields, "required": required})
        answer = self._put(McpGLib.Question.new_form(clean(message), form), message, key)
        if answer["action"] != "accept":
            return None
        return {k: v for k, v in (answer.get("content") or {}).items() if k in fields}

    def _put(self, question: Any, text: str, key: str | None) -> Any:
        # A key made of the words never takes the answer to one question for that to another.
        if key is None:
            self._asked[text] += 1
            key = f"{hashlib.sha256(clean(text).encode()).hexdigest()[:16]}-{self._asked[text]}"
        try:
            return _json.from_node(self.request.ask(key, question))
        except GLib.Error as error:
            if error.matches(McpGLib.error_quark(), int(McpGLib.Error.INPUT_REQUIRED)):
                raise InputRequired from None
            raise
