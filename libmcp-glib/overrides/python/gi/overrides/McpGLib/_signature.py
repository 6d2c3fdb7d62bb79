# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a function's parameters, hints and docstring say about it."""

import functools
import inspect
import re
import typing
from collections.abc import Callable
from typing import Any

from ._context import Context
from ._results import BLOCKS, check_result_hint
from ._schema import Member, Schema, compile_hint, compile_members, is_record, read_hints

_ARGS_SECTION = re.compile(r"^(?:Args|Arguments|Parameters):\n((?:[ \t]+.*\n?|\n)*)", re.MULTILINE)
_ARGS_ENTRY = re.compile(r"^(\w+)(?: \(.*?\))?:(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_SPHINX_ENTRY = re.compile(r"^:param (?:[^:]* )?(\w+):(.*(?:\n[ \t]+.*)*)\n?", re.MULTILINE)


def _split_docstring(text: str) -> tuple[str | None, dict[str, str]]:
    """Takes the descriptions of parameters, in Google's or Sphinx's style, out of the rest."""
    entries = _SPHINX_ENTRY.findall(text)
    for section in _ARGS_SECTION.findall(text):
        entries += _ARGS_ENTRY.findall(inspect.cleandoc("\n" + section))

    rest = _SPHINX_ENTRY.sub("", _ARGS_SECTION.sub("", text)).strip()
    return rest or None, {name: " ".join(words.split()) for name, words in entries}


def _get_result_hint(hint: Any, yields: bool) -> Any:
    if not yields:
        return hint
    arguments = typing.get_args(hint)
    return arguments[2] if len(arguments) == 3 else Any


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        source: Any = function
        # What is bound is the author's, and may be a secret.
        self.bound: set[str] = set()
        while isinstance(source, functools.partial):
            self.bound |= source.keywords.keys()
            source = source.func
        self.name: str = getattr(source, "__name__", type(source).__name__)
        if isinstance(source, type) or not callable(source):
            raise TypeError(f"{source!r} is not a function")
        if not inspect.isroutine(source):
            source = source.__call__

        self.is_async = inspect.iscoroutinefunction(source) or inspect.isasyncgenfunction(source)
        self.yields = inspect.isgeneratorfunction(source) or inspect.isasyncgenfunction(source)
        self.function = function
        self.description, notes = _split_docstring(inspect.getdoc(source) or "")
        self.context_name: str | None = None
        self.takes_any = False

        self._hints = read_hints(source)
        self.members = self._read_parameters(notes)
        self._result = _get_result_hint(self._hints.get("return", Any), self.yields)

        try:
            shape = compile_members(self.members, closed=not self.takes_any)
            check_result_hint(self._result)
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        self.schema, self.decode, self.validates = shape

    def _read_parameters(self, notes: dict[str, str]) -> list[Member]:
        members = []
        for name, parameter in inspect.signature(self.function).parameters.items():
            hint = self._hints.get(name, Any)
            if name in self.bound:
                continue
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
                raise TypeError(f"{self.name}(): {name} cannot be passed by name")
            if name in ("self", "cls") and name not in self._hints:
                raise TypeError(f"{self.name}() is not bound; add instance.{self.name} instead")
            if parameter.kind is parameter.VAR_KEYWORD:
                self.takes_any = True
            elif hint is Context or Context in typing.get_args(hint):
                self.context_name = name
            else:
                required = parameter.default is parameter.empty
                members.append(Member(name, hint, required, parameter.default, notes.get(name)))
        return members

    def get_output_schema(self) -> Schema | None:
        """Only a record has one, because most revisions of the protocol demand an object."""
        if not is_record(self._result) or self._result in BLOCKS:
            return None
        return compile_hint(self._result, output=True).schema
