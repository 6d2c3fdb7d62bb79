# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs a handler that is a generator. What it yields is progress.

Its result is what it returns or, failing that, the last value that it yields.
"""

import contextlib
from collections.abc import AsyncGenerator, Generator
from typing import Any

from ._errors import clean


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


class _Reporter:
    def __init__(self, request: Any) -> None:
        self._request = request
        self._done: float = 0
        self._has_result = False
        self.last: Any = None

    def take(self, value: Any) -> None:
        if self._has_result:
            raise TypeError(
                f"A {type(self.last).__name__} was yielded before the end; progress is a number, "
                "text or (done, total, message)"
            )
        self._request.get_cancellable().set_error_if_cancelled()
        self.last = value

        match (value,) if _is_number(value) else value:
            case str(message):
                self._report(self._done + 1, 0, message)
            case tuple([done, *rest]) if _is_number(done) and self._fits(rest):
                self._report(done, *rest)
            case None:
                pass
            case _:
                self._has_result = True

    @staticmethod
    def _fits(rest: list[Any]) -> bool:
        total, message = rest[:1], rest[1:]
        return (
            len(rest) <= 2
            and all(map(_is_number, total))
            and all(isinstance(each, str) for each in message)
        )

    def _report(self, done: float, total: float = 0, message: str | None = None) -> None:
        self._done = done
        self._request.report_progress(done, total, message and clean(message))


def run(request: Any, generator: Generator[Any, None, Any]) -> Any:
    reporter = _Reporter(request)
    with contextlib.closing(generator):
        while True:
            try:
                reporter.take(next(generator))
            except StopIteration as end:
                return reporter.last if end.value is None else end.value


async def run_async(request: Any, generator: AsyncGenerator[Any, None]) -> Any:
    reporter = _Reporter(request)
    async with contextlib.aclosing(generator):
        async for value in generator:
            reporter.take(value)
    return reporter.last
