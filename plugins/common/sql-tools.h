/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define SQL_SCRIPT_SCHEMA                                                             \
  "{ \"type\": \"object\", \"required\": [\"sql\"], \"additionalProperties\": false," \
  "  \"properties\": {"                                                               \
  "  \"sql\": { \"type\": \"string\", \"description\": \"Statements, each ending in ;\" } } }"

#define SQL_TABLE_SCHEMA                                                       \
  "{ \"type\": \"object\", \"additionalProperties\": false, \"properties\": {" \
  "    \"table\": { \"type\": \"string\", \"description\": \"Only this table or view\" } } }"

/* Adds a tool whose handler may block, and gets numbers with all their digits. */
gboolean sql_add_tool (McpPlugin *plugin,
                       McpTool *tool,
                       gboolean read_only,
                       McpHandler handler,
                       gpointer user_data,
                       GError **error);

G_END_DECLS
