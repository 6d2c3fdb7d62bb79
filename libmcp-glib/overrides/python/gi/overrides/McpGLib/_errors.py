# SPDX-License-Identifier: LGPL-2.1-or-later
"""Exceptions as the failures that a model sees."""

import sys
import traceback
import typing
from typing import Any

from gi.repository import GLib, McpGLib


class ToolError(Exception):
    """A failure of a call. A handler raises it on purpose, and a client for an error result.

    `kind` is "failed", "timeout", "overloaded", "invalid_arguments", "denied", "not_found",
    "too_large" or "upstream_error". `details` are further members of the failure.
    """

    inner: Any = None  # the GLib.Error of a call from inside, which has more details

    def __init__(self, message: str, kind: str = "failed", **details: Any) -> None:
        super().__init__(message)
        self.kind = kind
        self.details = details


class InputRequired(BaseException):
    """Leaves a handler whose question has no answer yet. It runs again once there is one.

    Like a cancellation it is no Exception, so that `except Exception` lets it through.
    """

    inner: Any = None  # the GLib.Error of a call from inside, which has the question


_KINDS = (
    (FileNotFoundError, "not_found"),
    (PermissionError, "denied"),
    (TimeoutError, "timeout"),
)


def clean(text: str) -> str:
    """Replaces what a C string in UTF-8 cannot hold."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "\ufffd")


def new_error(kind: str, message: str) -> Any:
    code = getattr(McpGLib.Error, kind.upper(), McpGLib.Error.FAILED)
    return GLib.Error.new_literal(McpGLib.error_quark(), clean(message), int(code))


def describe(exception: BaseException) -> str:
    name = type(exception).__name__
    return f"{name}: {exception}" if str(exception) else name


def to_error(exception: BaseException, name: str) -> Any:
    """Gives the GLib.Error for an exception, and logs one that was not raised on purpose."""
    if isinstance(exception, GLib.Error):
        return exception
    if isinstance(exception, ToolError):
        return exception.inner or new_error(exception.kind, str(exception))

    trace = "".join(traceback.format_exception(exception))
    sys.stderr.write(f"{name!r} failed:\n{trace}")
    kind = next((kind for cls, kind in _KINDS if isinstance(exception, cls)), "failed")
    return new_error(kind, describe(exception))


def from_inner_error(error: Any) -> BaseException:
    """Gives the exception for the failure of a call from inside."""
    if error.domain != GLib.quark_to_string(McpGLib.error_quark()):
        return typing.cast(BaseException, error)

    kind = McpGLib.Error(error.code).value_nick.replace("-", "_")
    exception = InputRequired() if kind == "input_required" else ToolError(error.message, kind)
    exception.inner = error
    return exception
