# SPDX-License-Identifier: LGPL-2.1-or-later
"""The types of the override are those of mcp_glib."""

from typing import Any

from mcp_glib import *  # noqa: F403

def __getattr__(name: str) -> Any: ...
