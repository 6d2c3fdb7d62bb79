/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "mcp-version.h"

G_BEGIN_DECLS

gboolean mcp_http_is_loopback (const char *host);
/* Whether tokens and keys may travel to or from @url. */
MCP_PRIVATE_API
gboolean mcp_http_check_secure_url (const char *url, GError **error);
/* @address is PORT, HOST:PORT or [IPV6]:PORT. Blocks while it looks up a name. */
GSocketAddress *mcp_http_resolve_address (const char *address, char **host, GError **error);

G_END_DECLS
