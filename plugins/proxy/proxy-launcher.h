/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A new client, not yet open, for the server that the plugin's settings describe. */
McpClient *launcher_create_client (McpPlugin *plugin, GError **error);

G_END_DECLS
