# SPDX-License-Identifier: LGPL-2.1-or-later
"""The same objects as gi.repository.McpGLib, with no version to require and no variable to set."""

import json
from pathlib import Path
from typing import Any

try:
    import gi.types
except ImportError as _error:
    raise ImportError(
        "mcp_glib needs PyGObject: python3-gi on Debian, or PyGObject from PyPI"
    ) from _error


def _find_libraries() -> None:
    """An installation says where its libraries are from here, so it can be anywhere."""
    note = Path(__file__).with_name("installation.json")
    if not note.exists():
        return

    libdir = (note.parent / json.loads(note.read_text())["libdir"]).resolve()
    repository = gi.Repository.get_default()
    if not hasattr(repository, "prepend_library_path"):
        gi.require_version("GIRepository", "2.0")
        from gi.repository import GIRepository

        repository = GIRepository.Repository
    repository.prepend_search_path(str(libdir / "girepository-1.0"))
    repository.prepend_library_path(str(libdir))


def _load() -> Any:
    _find_libraries()
    try:
        gi.require_version("McpGLib", "1")
    except ValueError as error:
        raise ImportError("The typelib McpGLib-1 was not found; set GI_TYPELIB_PATH") from error

    from gi.repository import McpGLib

    if not hasattr(McpGLib, "BlockingClient"):
        raise ImportError(
            "The typelib McpGLib-1 was found, but not its override, gi/overrides/McpGLib; "
            "add the folder that has it to PYTHONPATH"
        )
    return McpGLib


_module = _load()


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(_module, name)


def __dir__() -> list[str]:
    return dir(_module)
