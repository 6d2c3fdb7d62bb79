# SPDX-License-Identifier: LGPL-2.1-or-later
"""A server that sends the user to any page."""

import mcp_glib

server = mcp_glib.Server("visit")


@server.tool
def visit(context: mcp_glib.Context, url: str, message: str) -> str:
    """Asks the user to open a page."""
    return "opened" if context.open_url(message, url) else "not opened"


server.run()
